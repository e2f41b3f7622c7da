// A count matches if its function is there and its line has code. Most lines of a shifted function
// have code too, so calls serve as anchors: after one that moved, nothing matches until one that
// did not. So does the function's last line. With pseudo-probes, the checksum of the function decides.
#include "analysis/staleness/staleness.h"

#include "analysis/notable.h"
#include "profile/marks.h"

struct code_match {
    const struct code_index *code;
    uint64_t counts, matching;
    uint64_t *lost; // by function
};

struct anchor {
    uint32_t line;
    bool has_moved;
};

DEFINE_VECTOR(anchors, struct anchor);

static void add_anchor(const struct code_index *code, struct anchors *anchors, struct name function,
                       uint32_t line, struct name callee) {
    if (code_index_has(code, function, ANY_LINE, callee))
        VECTOR_PUSH(anchors, (struct anchor){line, !code_index_has(code, function, line, callee)});
}

// On one line, a call that stayed outweighs one that did not, which may have been indirect.
static int compare_anchors(const void *left, const void *right) {
    const struct anchor *a = left, *b = right;
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(b->has_moved, a->has_moved);
}

// If a function ends on another line than it did, this finds the last place from which its lines
// would all fit better if moved as far. A gap, such as a blank line or a brace, gives that away.
static void add_shift(const struct code_index *code, struct anchors *anchors,
                      const struct samples *samples) {
    size_t count = VECTOR_BISECT(line, &samples->lines, line->at.line < FIRST_NEGATIVE_OFFSET);
    size_t calls = VECTOR_BISECT(call, &samples->inlinees, call->at.line < FIRST_NEGATIVE_OFFSET);
    uint32_t end = code_index_last_line(code, samples->name), best_line = 0;
    if (!count || !end)
        return;
    uint32_t shift = end - max_u64(samples->lines.items[count - 1].at.line,
                                   calls ? samples->inlinees.items[calls - 1].at.line : 0);
    int gain = 0, best = 0;
    for (size_t i = count; shift && i-- > 0;) {
        uint32_t line = samples->lines.items[i].at.line;
        if (i && samples->lines.items[i - 1].at.line == line)
            continue;
        gain += code_index_has(code, samples->name, line + shift, NO_CALLEE) -
                code_index_has(code, samples->name, line, NO_CALLEE);
        best_line = gain > best ? line : best_line;
        best = gain > best ? gain : best;
    }
    if (best)
        VECTOR_PUSH(anchors, (struct anchor){best_line, true});
}

// A line with several targets is an indirect call, which the binary cannot confirm.
static struct anchors anchors_of(const struct code_index *code, const struct samples *samples) {
    struct anchors anchors = {0};
    VECTOR_FOR_EACH (line, &samples->lines)
        if (line->targets.count == 1)
            add_anchor(code, &anchors, samples->name, line->at.line, line->targets.items->name);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        add_anchor(code, &anchors, samples->name, inlinee->at.line, inlinee->samples->name);
    add_shift(code, &anchors, samples);
    VECTOR_SORT(&anchors, compare_anchors);
    return anchors;
}

static bool line_matches(const struct profile *profile, const struct code_index *code,
                         const struct anchors *anchors, const struct samples *samples,
                         uint32_t line) {
    if (profile->traits.probes)
        return code_index_has_graph(code, samples->name, samples->checksum);
    size_t after = VECTOR_BISECT(anchor, anchors, anchor->line <= line);
    return code_index_has(code, samples->name, line, NO_CALLEE) &&
           !(after && anchors->items[after - 1].has_moved);
}

// `missing` is the outermost function around `samples` that the binary lacks, or zero.
static void match_samples(const struct profile *profile, struct code_match *match,
                          const struct samples *samples, struct name missing) {
    if (!missing.id && !code_index_has(match->code, samples->name, ANY_LINE, NO_CALLEE))
        missing = samples->name;
    SCOPED(vector_deinit) struct anchors anchors = anchors_of(match->code, samples);
    uint64_t *lost = &match->lost[missing.id ? missing.id : samples->name.id];
    VECTOR_FOR_EACH (line, &samples->lines) {
        if (line->at.line >= FIRST_NEGATIVE_OFFSET)
            continue;
        bool matches =
            !missing.id && line_matches(profile, match->code, &anchors, samples, line->at.line);
        uint64_t *sum = matches ? &match->matching : lost;
        count_add(sum, line->count);
        count_add(&match->counts, line->count);
    }
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        match_samples(profile, match, inlinee->samples, missing);
}

static int largest_first(const void *left, const void *right, void *names) {
    const struct stale_item *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count)
                                : names_compare(names, a->name, b->name);
}

static struct profile_match match_code(const struct profile *profile,
                                       const struct code_index *code) {
    size_t limit = names_limit(&profile->names);
    SCOPED(freep) uint64_t *lost = xcalloc(limit, sizeof(*lost));
    struct code_match sums = {.code = code, .lost = lost};
    VECTOR_FOR_EACH (root, &profile->roots)
        match_samples(profile, &sums, root->samples, (struct name){0});

    struct profile_match match = {.total = sums.counts, .matching = sums.matching};
    for (struct name name = {0}; name.id < limit; name.id++)
        if (lost[name.id])
            VECTOR_PUSH(&match.stale,
                        (struct stale_item){name, lost[name.id],
                                            !code_index_has(code, name, ANY_LINE, NO_CALLEE)});
    VECTOR_SORT_WITH(&match.stale, largest_first, (void *)&profile->names);
    return match;
}

// What has no name cannot be looked for in another build, and is left out. Only debug information
// says where literals are.
static struct profile_match match_data(const struct profile *profile,
                                       const struct object_index *objects, bool has_literals) {
    SCOPED(u64_map_deinit) struct u64_map counts = {0}, unnamed = {0};
    TABLE_FOR_EACH (object, &profile->tables, objects)
        if (object->kind == OBJECT_UNNAMED || (object->kind == OBJECT_LITERAL && !has_literals))
            u64_map_slot(&unnamed, object->object.id);
    TABLE_FOR_EACH (access, &profile->tables, accesses)
        if (!u64_map_find(&unnamed, access->object.id))
            count_add(u64_map_slot(&counts, access->object.id), access->count);

    struct profile_match match = {0};
    MAP_FOR_EACH (entry, &counts) {
        struct name object = {entry->key};
        uint64_t address;
        bool is_resized = object_index_is_resized(objects, object);
        count_add(&match.total, entry->value);
        if (object_index_address(objects, object, &address) && !is_resized)
            count_add(&match.matching, entry->value);
        else
            VECTOR_PUSH(&match.stale, (struct stale_item){object, entry->value, !is_resized});
    }
    VECTOR_SORT_WITH(&match.stale, largest_first, (void *)&profile->names);
    return match;
}

static bool was_recorded(const struct profile *profile, struct binary *binary) {
    struct name build = names_find(
        &profile->names, text_from(build_id_format(&binary_info(binary)->build_id).string));
    TABLE_FOR_EACH (run, &profile->tables, runs)
        if (build.id && name_equal(run->build_id, build))
            return true;
    return false;
}

static double missing_counts(const struct profile_match *match) {
    double sum = 0;
    VECTOR_FOR_EACH (item, &match->stale)
        sum += item->is_missing ? (double)item->count : 0;
    return sum;
}

struct staleness staleness_of(const struct profile *profile, struct binary *binary,
                              const struct code_index *code, const struct object_index *objects) {
    SCOPED(code_index_freep) struct code_index *marks = code_index_of_marks(binary, profile);
    SCOPED(error_freep) struct error *no_lines = binary_check_convertible(binary);
    struct staleness staleness = {
        .is_recorded_build = was_recorded(profile, binary),
        .code = match_code(profile, code),
        .data = match_data(profile, objects, !no_lines),
        .has_marks = marks,
    };
    if (marks)
        staleness.applied = match_code(profile, marks);
    // A build without -g may still have the line tables of a library that was linked into it.
    double total = (double)staleness.code.total;
    if (marks && (no_lines || is_notable_share(missing_counts(&staleness.code) -
                                                   missing_counts(&staleness.applied),
                                               total))) {
        vector_deinit(&staleness.code.stale);
        staleness.code = match_code(profile, marks);
    }
    double matching = (double)staleness.code.matching;
    staleness.is_stale = is_notable_share(total - matching, total);
    staleness.is_partly_applied =
        marks && is_notable_share(matching - (double)staleness.applied.matching, total);
    return staleness;
}

void staleness_deinit(struct staleness *staleness) {
    vector_deinit(&staleness->code.stale);
    vector_deinit(&staleness->applied.stale);
    vector_deinit(&staleness->data.stale);
}
