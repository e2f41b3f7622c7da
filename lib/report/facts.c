#include "analysis/builds.h"
#include "report/views/views.h"

// Merged builds may disagree about a name. The choice must not depend on the order of the rows.
static void index_sources(struct subject *subject) {
    TABLE_FOR_EACH (source, &subject->profile->tables, sources) {
        const struct source_row **known = &subject->sources[source->function.id];
        if (!*known || subject_compare(subject, source->file, (*known)->file) < 0)
            *known = source;
    }
}

static void index_objects(struct subject *subject) {
    TABLE_FOR_EACH (object, &subject->profile->tables, objects) {
        const struct object_row **known = &subject->objects[object->object.id];
        if (!*known || subject_compare(subject, object->name, (*known)->name) < 0)
            *known = object;
    }
}

static int compare_ids(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void number_processes(struct subject *subject) {
    TABLE_FOR_EACH (access, &subject->profile->tables, accesses)
        u64_map_slot(&subject->processes, access->process);
    TABLE_FOR_EACH (traffic, &subject->profile->tables, traffic)
        u64_map_slot(&subject->processes, traffic->process);
    SCOPED(vector_deinit) VECTOR(uint64_t) ids = {0};
    MAP_FOR_EACH (process, &subject->processes)
        VECTOR_PUSH(&ids, process->key);
    VECTOR_SORT(&ids, compare_ids);
    for (size_t i = 0; i < ids.count; i++)
        *u64_map_slot(&subject->processes, ids.items[i]) = i + 1;
}

static void subject_deinit(struct subject *subject) {
    free((void *)subject->sources);
    free((void *)subject->objects);
    free(subject->hottest_lines);
    u64_map_deinit(&subject->processes);
    sharing_deinit(&subject->sharing);
    staleness_deinit(&subject->staleness);
    code_index_free(subject->binary_code);
    object_index_free(subject->binary_objects);
}

json_object *facts_gather(struct profile *profile, const struct fact_options *options) {
    struct binary *binary = options->binary;
    struct code_index *binary_code = binary ? code_index_new(binary, profile) : NULL;
    SCOPED(subject_deinit) struct subject subject = {
        .profile = profile,
        .options = options,
        .facts = json_new_object(),
        .sources = xcalloc(names_limit(&profile->names), sizeof(*subject.sources)),
        .hottest_lines = xcalloc(names_limit(&profile->names), sizeof(struct position)),
        .objects = xcalloc(names_limit(&profile->names), sizeof(*subject.objects)),
        .main_build = profile_main_build(profile),
        .sharing = sharing_of(profile),
        .binary_code = binary_code,
        .binary_objects = binary ? object_index_new(binary, profile) : NULL,
    };
    subject.totals = json_set_object(subject.facts, "totals");
    json_set_count(subject.totals, "cache_line_size", CACHE_LINE);
    json_set_count(subject.totals, "page_size", SMALL_PAGE);
    index_sources(&subject);
    index_objects(&subject);
    number_processes(&subject);
    if (binary)
        subject.staleness = staleness_of(profile, binary, binary_code, subject.binary_objects);

    view_lines(&subject);
    view_functions(&subject);
    view_tree(&subject);
    view_objects(&subject);
    view_layout(&subject);
    view_sharing(&subject);
    view_fields(&subject);
    view_cycles(&subject);
    view_heap(&subject);
    view_statistics(&subject);
    view_misses(&subject);
    view_staleness(&subject);
    view_diff(&subject);
    view_summary(&subject);
    view_findings(&subject);
    return subject.facts;
}
