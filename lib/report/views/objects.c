// Static objects by heat, with the parts that were touched and the code that touched them.
#include "report/views/access_groups.h"

static int compare_objects(const void *left, const void *right, void *subject) {
    const struct access_group *a = left, *b = right;
    int by_heat = COMPARE(b->sum.accesses, a->sum.accesses);
    return by_heat ? by_heat : subject_compare(subject, a->key.object, b->key.object);
}

// The key of the rest of a section is its name in angle brackets.
static const char *explain_unnamed(struct text key) {
    static const char *const meanings[][2] = {
        {"<.got", "addresses of library functions and data, read at each call or use"},
        {"<.rodata", "constants with no name: jump tables, floating-point numbers and strings"},
        {"<.data.rel.ro", "tables of addresses that have no name"}};
    for (size_t i = 0; i < ARRAY_COUNT(meanings); i++)
        if (text_starts_with(key, meanings[i][0]))
            return meanings[i][1];
    return "the parts of this section that have no name";
}

static void describe_object(const struct subject *subject, json_object *row,
                            const struct object_row *object) {
    static const char *const kinds[] = {
        [OBJECT_GLOBAL] = "global",
        [OBJECT_STATIC] = "static",
        [OBJECT_LITERAL] = "literal",
        [OBJECT_UNNAMED] = "unnamed",
    };
    json_set_string(row, "kind", object->kind < ARRAY_COUNT(kinds) ? kinds[object->kind] : "other");
    json_set_string(row, "region", region_name(object->region));
    json_set_count(row, "size", object->size);
    if (object->kind == OBJECT_UNNAMED)
        json_set_string(row, "meaning",
                        explain_unnamed(text_from(subject_string(subject, object->object))));
}

void view_objects(struct subject *subject) {
    SCOPED(vector_deinit) struct access_groups objects = access_groups_of(subject, 0);
    SCOPED(vector_deinit) struct access_groups fields = access_groups_of(subject, BY_PLACE);
    SCOPED(vector_deinit) struct access_groups sites = access_groups_of(subject, BY_SITE);
    VECTOR_SORT_WITH(&objects, compare_objects, subject);

    uint64_t total = 0;
    VECTOR_FOR_EACH (object, &objects)
        count_add(&total, object->sum.accesses);
    json_set_count(subject->totals, "objects", objects.count);
    json_set_count(subject->totals, "static_accesses", total);
    json_set_format(
        subject->totals, "static_note",
        "These shares are of the accesses to static data, which are %.1f%% of all accesses.",
        percent(total, max_u64(total, subject->sharing.accesses)));

    json_object *list = json_set_list(subject->facts, "objects");
    for (size_t i = 0; i < subject_rows(subject, objects.count); i++) {
        struct name object = objects.items[i].key.object;
        json_object *row = json_append_object(list);
        set_object(subject, row, object);
        if (subject->objects[object.id])
            describe_object(subject, row, subject->objects[object.id]);
        set_access_sum(row, &objects.items[i].sum);
        set_access_groups(subject, row, "fields", &fields, BY_PLACE, object);
        set_access_groups(subject, row, "sites", &sites, BY_SITE, object);
    }
}
