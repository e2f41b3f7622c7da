// How much of a profile still matches a binary.
//
// A count matches if its function is there and its line has code. Most lines of a shifted function
// have code too, so calls serve as landmarks: after one that moved, nothing matches until one that
// did not. With pseudo-probes, the checksum of the function decides.
#include "profile/marks.h"
#include "report/views/access_groups.h"

struct code_match {
    const struct code_index *code;
    uint64_t counts, matching;
    uint64_t *lost; // by function
};

struct landmark {
    uint32_t line;
    bool has_moved;
};

DEFINE_VECTOR(landmarks, struct landmark);

static void add_landmark(const struct code_index *code, struct landmarks *landmarks,
                         struct name function, uint32_t line, struct name callee) {
    if (code_index_has(code, function, ANY_LINE, callee))
        VECTOR_PUSH(landmarks,
                    (struct landmark){line, !code_index_has(code, function, line, callee)});
}

// On one line, a call that stayed outweighs one that did not, which may have been indirect.
static int compare_landmarks(const void *left, const void *right) {
    const struct landmark *a = left, *b = right;
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(b->has_moved, a->has_moved);
}

// A line with several targets is an indirect call, which the binary cannot confirm.
static struct landmarks landmarks_of(const struct code_index *code, const struct samples *samples) {
    struct landmarks landmarks = {0};
    VECTOR_FOR_EACH (line, &samples->lines)
        if (line->targets.count == 1)
            add_landmark(code, &landmarks, samples->name, line->at.line, line->targets.items->name);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        add_landmark(code, &landmarks, samples->name, inlinee->at.line, inlinee->samples->name);
    VECTOR_SORT(&landmarks, compare_landmarks);
    return landmarks;
}

static bool line_matches(const struct subject *subject, const struct code_index *code,
                         const struct landmarks *landmarks, const struct samples *samples,
                         uint32_t line) {
    if (subject->profile->traits.probes)
        return code_index_has_graph(code, samples->name, samples->checksum);
    size_t after = VECTOR_BISECT(landmark, landmarks, landmark->line <= line);
    return code_index_has(code, samples->name, line, NO_CALLEE) &&
           !(after && landmarks->items[after - 1].has_moved);
}

// `missing` is the outermost function around `samples` that the binary lacks, or zero.
static void match_samples(const struct subject *subject, struct code_match *match,
                          const struct samples *samples, struct name missing) {
    if (!missing.id && !code_index_has(match->code, samples->name, ANY_LINE, NO_CALLEE))
        missing = samples->name;
    SCOPED(vector_deinit) struct landmarks landmarks = landmarks_of(match->code, samples);
    uint64_t *lost = &match->lost[missing.id ? missing.id : samples->name.id];
    VECTOR_FOR_EACH (line, &samples->lines) {
        if (line->at.line >= FIRST_NEGATIVE_OFFSET)
            continue;
        bool matches =
            !missing.id && line_matches(subject, match->code, &landmarks, samples, line->at.line);
        uint64_t *sum = matches ? &match->matching : lost;
        count_add(sum, line->count);
        count_add(&match->counts, line->count);
    }
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        match_samples(subject, match, inlinee->samples, missing);
}

static json_object *set_match(json_object *view, const char *key, uint64_t matching, uint64_t all,
                              size_t stale_count) {
    json_object *part = json_set_object(view, key);
    json_set_count(part, "total", all);
    json_set_count(part, "matching", matching);
    json_set_share(part, "share", matching, all);
    json_set_count(part, "stale_count", stale_count);
    return json_set_list(part, "stale");
}

static void match_code(const struct subject *subject, const struct code_index *code,
                       json_object *view, const char *key) {
    size_t limit = names_limit(&subject->profile->names);
    SCOPED(freep) uint64_t *lost = xcalloc(limit, sizeof(*lost));
    struct code_match match = {.code = code, .lost = lost};
    VECTOR_FOR_EACH (root, &subject->profile->roots)
        match_samples(subject, &match, root->samples, (struct name){0});

    SCOPED(vector_deinit) struct name_counts stale = {0};
    for (uint32_t id = 0; id < limit; id++)
        if (lost[id])
            VECTOR_PUSH(&stale, (struct name_count){{id}, lost[id]});
    VECTOR_SORT_WITH(&stale, compare_name_counts, subject);
    json_object *list = set_match(view, key, match.matching, match.counts, stale.count);
    for (size_t i = 0; i < subject_rows(subject, stale.count); i++) {
        struct name function = stale.items[i].name;
        bool exists = code_index_has(code, function, ANY_LINE, NO_CALLEE);
        json_object *row = json_append_object(list);
        set_symbol(row, subject_string(subject, function));
        json_set_string(row, "status", exists ? "changed" : "missing");
        json_set_count(row, "count", stale.items[i].count);
    }
}

// What has no name cannot be looked for in another build, and is left out.
static void match_data(const struct subject *subject, json_object *view) {
    SCOPED(vector_deinit) struct access_groups objects = access_groups_of(subject, 0);
    SCOPED(vector_deinit) struct name_counts stale = {0};
    uint64_t all = 0, matching = 0, address;
    VECTOR_FOR_EACH (group, &objects) {
        struct name object = group->key.object;
        if (subject->objects[object.id] && subject->objects[object.id]->kind == OBJECT_UNNAMED)
            continue;
        count_add(&all, group->sum.accesses);
        if (object_index_address(subject->binary_objects, object, &address) &&
            !object_index_is_resized(subject->binary_objects, object))
            count_add(&matching, group->sum.accesses);
        else
            VECTOR_PUSH(&stale, (struct name_count){object, group->sum.accesses});
    }
    VECTOR_SORT_WITH(&stale, compare_name_counts, subject);
    json_object *list = set_match(view, "data", matching, all, stale.count);
    for (size_t i = 0; i < subject_rows(subject, stale.count); i++) {
        bool exists = object_index_is_resized(subject->binary_objects, stale.items[i].name);
        json_object *row = json_append_object(list);
        set_object(subject, row, stale.items[i].name);
        json_set_string(row, "status", exists ? "resized" : "missing");
        json_set_count(row, "count", stale.items[i].count);
    }
}

void view_staleness(struct subject *subject) {
    if (!subject->options->binary)
        return;
    const struct binary_info *info = binary_info(subject->options->binary);
    struct name build =
        names_find(&subject->profile->names, text_from(build_id_format(&info->build_id).string));
    bool was_recorded = false;
    TABLE_FOR_EACH (run, &subject->profile->tables, runs)
        was_recorded |= build.id && name_equal(run->build_id, build);

    json_object *view = json_set_object(subject->facts, "staleness");
    json_set_string(view, "binary", info->path);
    json_set_flag(view, "recorded_build", was_recorded);
    struct binary *binary = subject->options->binary;
    SCOPED(code_index_freep) struct code_index *marks =
        code_index_of_marks(binary, subject->profile);
    SCOPED(error_freep) struct error *no_lines = binary_check_convertible(binary);
    match_code(subject, no_lines && marks ? marks : subject->binary_code, view, "code");
    if (marks)
        match_code(subject, marks, view, "applied");
    match_data(subject, view);
}
