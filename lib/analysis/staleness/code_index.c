#include "analysis/staleness/code_index.h"

#include "binary/probes.h"
#include "profile/marks.h"
#include "support/io/cursor.h"

#include <inttypes.h>

struct code_fact {
    struct name function;
    uint32_t line;
    struct name callee;
};

DEFINE_BYTES_MAP(code_facts, struct code_fact, bool);

struct code_index {
    struct code_facts facts;
    struct u64_map graphs; // by hash of the function and its checksum
    struct u64_map ends;   // by function: the offset of its last line
    bool is_from_marks;    // which have no checksums
};

struct indexer {
    struct code_index *index;
    struct binary *binary;
    struct profile *profile;
    struct u64_map has_source; // by name id
};

// Zero for a function that the profile does not name.
static struct name profile_name(const struct profile *profile, const char *function) {
    struct text text = text_from(function ? function : "");
    if (!profile->traits.md5_names)
        return names_find(&profile->names, text);
    SCOPED(freep) char *guid = xasprintf("%" PRIu64, guid_of(text));
    return names_find(&profile->names, text_from(guid));
}

static void add_source(struct indexer *indexer, struct name function,
                       const struct source_scope *scope) {
    if ((*u64_map_slot(&indexer->has_source, function.id))++ == 0 && scope->file)
        TABLE_ADD(&indexer->profile->tables, sources, .function = function, .line = scope->line,
                  .file = names_intern(&indexer->profile->names, scope->file));
}

// Returns the name of the scope's function.
static struct name add_line(struct indexer *indexer, const struct source_scope *scope,
                            uint32_t line, struct name callee) {
    struct name function = profile_name(indexer->profile, scope->function);
    if (!function.id)
        return function;
    uint32_t offset = (uint16_t)(line - scope->line);
    const struct code_fact facts[] = {
        {function, offset, callee},
        {function, offset, NO_CALLEE},
        {function, ANY_LINE, callee},
        {function, ANY_LINE, NO_CALLEE},
    };
    for (size_t i = 0; i < ARRAY_COUNT(facts); i++)
        code_facts_slot(&indexer->index->facts, facts[i]);
    uint64_t *end = u64_map_slot(&indexer->index->ends, function.id);
    *end = offset < FIRST_NEGATIVE_OFFSET ? max_u64(*end, offset) : *end;
    add_source(indexer, function, scope);
    return function;
}

static void add_calls(struct indexer *indexer, const struct source_place *place) {
    struct instructions code = binary_instructions_from(indexer->binary, place->address);
    for (size_t i = 0; i < code.count && code.items[i].address < place[1].address; i++) {
        const struct instruction *instruction = &code.items[i];
        if (instruction->flow == FLOW_NEXT || !instruction->target)
            continue;
        const struct function_range *callee =
            binary_function_range_at(indexer->binary, instruction->target);
        if (callee && callee->start == instruction->target)
            add_line(indexer, place->scope, place->at.line,
                     profile_name(indexer->profile, callee->name));
    }
}

static void add_place(struct indexer *indexer, const struct source_place *place) {
    struct name callee = add_line(indexer, place->scope, place->at.line, NO_CALLEE);
    if (callee.id)
        add_calls(indexer, place);
    for (const struct source_scope *scope = place->scope; scope->caller; scope = scope->caller)
        callee = add_line(indexer, scope->caller, scope->call.line, callee);
}

// Probes that cannot be read are probes that do not match.
static void add_probes(struct indexer *indexer) {
    SCOPED(vector_deinit) struct function_list functions = {0};
    SCOPED(probes_deinit) struct probes probes = {0};
    binary_all_functions(indexer->binary, 0, &functions);
    error_free(probes_read(&probes, indexer->binary, &functions));
    VECTOR_FOR_EACH (scope, &probes.scopes) {
        struct name function = profile_name(indexer->profile, (*scope)->function);
        code_facts_slot(&indexer->index->facts, (struct code_fact){function, ANY_LINE, NO_CALLEE});
        u64_map_slot(&indexer->index->graphs, hash_combine(function.id, (*scope)->checksum));
    }
}

struct code_index *code_index_new(struct binary *binary, struct profile *profile) {
    struct indexer indexer = {xcalloc(1, sizeof(struct code_index)), binary, profile, {0}};
    TABLE_FOR_EACH (source, &profile->tables, sources)
        *u64_map_slot(&indexer.has_source, source->function.id) = 1;
    SCOPED(vector_deinit) struct function_ranges ranges = {0};
    binary_all_function_ranges(binary, 0, &ranges);
    VECTOR_FOR_EACH (range, &ranges)
        for (const struct source_place *place = binary_place_at(binary, (*range)->start);
             place && place->scope; place++)
            add_place(&indexer, place);
    if (profile->traits.probes && binary_has_probes(binary))
        add_probes(&indexer);
    u64_map_deinit(&indexer.has_source);
    return indexer.index;
}

struct code_index *code_index_of_marks(struct binary *binary, const struct profile *profile) {
    struct text section = binary_section_contents(binary, MARKS_SECTION);
    if (!section.size)
        return NULL;
    SCOPED(u64_map_deinit) struct u64_map names = {0}; // by GUID
    for (uint32_t id = 1; id < names_limit(&profile->names); id++)
        *u64_map_slot(&names, profile_guid(profile, (struct name){id})) = id;
    struct code_index *index = xcalloc(1, sizeof(*index));
    index->is_from_marks = true;
    SCOPED(vector_deinit) struct line_set lines = {0};
    for (struct cursor marks = cursor_over(section.data, section.size); cursor_left(&marks);) {
        uint64_t guid;
        const uint64_t *id =
            mark_decode(cursor_string(&marks), &guid, &lines) ? u64_map_find(&names, guid) : NULL;
        if (!id)
            continue;
        struct name function = {(uint32_t)*id};
        code_facts_slot(&index->facts, (struct code_fact){function, ANY_LINE, NO_CALLEE});
        for (uint32_t line = 0; line < 4 * lines.count; line++)
            if (line_set_has(&lines, line))
                code_facts_slot(&index->facts, (struct code_fact){function, line, NO_CALLEE});
    }
    return index;
}

void code_index_free(struct code_index *index) {
    if (!index)
        return;
    code_facts_deinit(&index->facts);
    u64_map_deinit(&index->graphs);
    u64_map_deinit(&index->ends);
    free(index);
}

bool code_index_has_graph(const struct code_index *index, struct name function, uint64_t checksum) {
    return index->is_from_marks ||
           u64_map_find(&index->graphs, hash_combine(function.id, checksum));
}

bool code_index_has(const struct code_index *index, struct name function, uint32_t line,
                    struct name callee) {
    return code_facts_find(&index->facts, (struct code_fact){function, line, callee});
}

uint32_t code_index_last_line(const struct code_index *index, struct name function) {
    const uint64_t *end = u64_map_find(&index->ends, function.id);
    return end ? (uint32_t)*end : 0;
}
