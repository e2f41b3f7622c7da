// Sorts counts into the groups of a raw profile. With lines, a range is cut wherever it enters or
// leaves an inlined call, since each part has a context of its own. Probes carry their inlining with
// them, so there the stack of real calls is enough.
#include "execution/counts.h"
#include "generate/code/walk.h"
#include "generate/contexts/frames.h"

// Bounds the work on the stack of a damaged sample. Recursion is folded only within this.
enum { MOST_CALLS = 4096 };

// A stretch of a range within one inlined call. The scope is null without debug information.
struct segment_in_scope {
    uint64_t first, last;
    const struct source_scope *scope;
};

struct slice {
    size_t first, count;
};

struct counted_span {
    struct stack_span span;
    uint64_t count;
};

struct expanded_call {
    uint64_t address;
    size_t end; // of its frames
};

DEFINE_VECTOR(counted_spans, struct counted_span);
DEFINE_BYTES_MAP(segment_index, struct range, struct slice);

struct grouper {
    struct generator *generator;
    const struct stack_tree *stacks;
    struct raw_profile *raw;
    struct u64_map groups; // of the stack in hand, by scope: index + 1
    VECTOR(struct segment_in_scope) segments;
    struct segment_index ranges;
    struct addresses calls;
    struct frames frames;

    // The frames of the last stack, which the next one mostly starts with.
    VECTOR(struct expanded_call) expanded;
    struct frames callers;
};

static void list_calls(struct grouper *grouper, uint64_t stack) {
    struct addresses *calls = &grouper->calls;
    for (calls->count = 0; stack && calls->count < MOST_CALLS;) {
        struct stack_node node = stack_tree_node(grouper->stacks, stack);
        VECTOR_PUSH(calls, node.frame);
        stack = node.parent;
    }
    for (size_t i = 0, j = calls->count; i + 1 < j--; i++) {
        uint64_t inner = calls->items[i];
        calls->items[i] = calls->items[j];
        calls->items[j] = inner;
    }
}

// False if a call lacks debug information.
static bool expand_calls(struct grouper *grouper) {
    const struct addresses *calls = &grouper->calls;
    size_t i = 0;
    while (i < min_u64(calls->count, grouper->expanded.count) &&
           grouper->expanded.items[i].address == calls->items[i])
        i++;
    grouper->expanded.count = i;
    grouper->callers.count = i ? grouper->expanded.items[i - 1].end : 0;
    for (; i < calls->count; i++) {
        const struct source_place *place = generator_place(grouper->generator, calls->items[i]);
        if (!place)
            return false;
        frames_add_source(&grouper->callers, grouper->generator, place->scope,
                          generator_location(grouper->generator, place->scope, place->at));
        VECTOR_PUSH(&grouper->expanded,
                    (struct expanded_call){calls->items[i], grouper->callers.count});
    }
    return true;
}

// Empty if any frame lacks debug information.
static struct context source_context(struct grouper *grouper, const struct source_scope *scope) {
    struct generator *generator = grouper->generator;
    if (!scope || !expand_calls(grouper))
        return (struct context){0};
    grouper->frames.count = 0;
    VECTOR_FOR_EACH (frame, &grouper->callers)
        VECTOR_PUSH(&grouper->frames, *frame);
    frames_add_source(&grouper->frames, generator, scope, (struct location){0});
    return frames_finish(&grouper->frames, &generator->options->contexts);
}

static struct raw_group *group_of(struct grouper *grouper, uint64_t stack,
                                  const struct source_scope *scope) {
    struct raw_profile *raw = grouper->raw;
    uint64_t *known = u64_map_slot(&grouper->groups, (uintptr_t)scope);
    if (*known)
        return &raw->groups.items[*known - 1];
    list_calls(grouper, stack);
    struct raw_group *group =
        raw->kind == RAW_BY_STACK
            ? raw_group_of_stack(
                  raw, addresses_finish(&grouper->calls, &grouper->generator->options->contexts))
            : raw_group_of_context(raw, source_context(grouper, scope));
    group->was_inlined |= scope && scope->caller;
    *known = group - raw->groups.items + 1;
    return group;
}

static const struct source_scope *scope_at(struct grouper *grouper, uint64_t address) {
    if (grouper->raw->kind == RAW_BY_STACK || address == ADDRESS_EXTERNAL)
        return NULL;
    const struct source_place *place = generator_place(grouper->generator, address);
    return place ? place->scope : NULL;
}

// As in llvm-profgen, two functions that are inlined at one place count as the same.
static bool have_same_callers(const struct source_scope *a, const struct source_scope *b) {
    if (!a || !b || a->depth != b->depth)
        return false;
    for (; a != b && a->caller; a = a->caller, b = b->caller)
        if (location_compare(location_whole(a->caller, a->call),
                             location_whole(b->caller, b->call)) ||
            strcmp(a->caller->function, b->caller->function) != 0)
            return false;
    return true;
}

static struct slice cut_range(struct grouper *grouper, struct range range) {
    struct slice *slice = segment_index_slot(&grouper->ranges, range);
    if (slice->count)
        return *slice;
    slice->first = grouper->segments.count;
    struct walk walk = walk_over(grouper->generator->binary, range.first, range.last);
    for (const struct instruction *instruction; (instruction = walk_next(&walk));) {
        const struct source_place *place = walk_place(&walk, instruction);
        const struct source_scope *scope = place ? place->scope : NULL;
        if (!slice->count || !have_same_callers(VECTOR_LAST(&grouper->segments)->scope, scope)) {
            VECTOR_PUSH(&grouper->segments,
                        (struct segment_in_scope){instruction->address, 0, scope});
            slice->count++;
        }
        uint64_t last = instruction->address + walk_splits(&walk, instruction);
        if (!scope && last != instruction->address) {
            VECTOR_LAST(&grouper->segments)->last = instruction->address;
            VECTOR_PUSH(&grouper->segments, (struct segment_in_scope){.first = last});
            slice->count++;
        }
        VECTOR_LAST(&grouper->segments)->last = last;
    }
    return *slice;
}

static void group_range(struct grouper *grouper, struct stack_span range, uint64_t count) {
    if (grouper->raw->kind == RAW_BY_STACK) {
        struct raw_group *group = group_of(grouper, range.stack, NULL);
        VECTOR_PUSH(&group->ranges, (struct span){range.from, range.to, count});
        return;
    }
    struct slice slice = cut_range(grouper, (struct range){range.from, range.to});
    for (size_t i = slice.first; i < slice.first + slice.count; i++) {
        const struct segment_in_scope *segment = &grouper->segments.items[i];
        struct raw_group *group = group_of(grouper, range.stack, segment->scope);
        VECTOR_PUSH(&group->ranges, (struct span){segment->first, segment->last, count});
    }
}

static void group_branch(struct grouper *grouper, struct stack_span branch, uint64_t count) {
    struct raw_group *group = group_of(grouper, branch.stack, scope_at(grouper, branch.from));
    VECTOR_PUSH(&group->branches, (struct span){branch.from, branch.to, count});
}

// A counting sort. Stacks with neighbouring numbers are mostly alike, so work in this order stays
// in the cache.
static struct counted_spans order_by_stack(const struct stack_span_counts *counts,
                                           const struct stack_tree *stacks) {
    SCOPED(freep) size_t *starts = xcalloc(stacks->nodes.count + 2, sizeof(*starts));
    MAP_FOR_EACH (entry, counts)
        starts[entry->key.stack + 1]++;
    for (size_t stack = 1; stack <= stacks->nodes.count; stack++)
        starts[stack] += starts[stack - 1];
    struct counted_spans spans = {.count = counts->count};
    VECTOR_RESERVE(&spans, counts->count);
    MAP_FOR_EACH (entry, counts)
        spans.items[starts[entry->key.stack]++] = (struct counted_span){entry->key, entry->value};
    return spans;
}

static void group_by_stack(struct grouper *grouper, const struct context_counts *contexts) {
    SCOPED(vector_deinit) struct counted_spans ranges = order_by_stack(&contexts->ranges,
                                                                       grouper->stacks),
                                               branches = order_by_stack(&contexts->branches,
                                                                         grouper->stacks);
    for (size_t stack = 0, r = 0, b = 0; stack <= grouper->stacks->nodes.count; stack++) {
        for (; r < ranges.count && ranges.items[r].span.stack == stack; r++)
            group_range(grouper, ranges.items[r].span, ranges.items[r].count);
        for (; b < branches.count && branches.items[b].span.stack == stack; b++)
            group_branch(grouper, branches.items[b].span, branches.items[b].count);
        u64_map_deinit(&grouper->groups);
    }
}

static void group_contexts(struct generator *generator, const struct context_counts *contexts,
                           struct raw_profile *raw) {
    raw->kind = binary_has_probes(generator->binary) ? RAW_BY_STACK : RAW_BY_CONTEXT;
    struct grouper grouper = {.generator = generator, .stacks = &contexts->stacks, .raw = raw};
    group_by_stack(&grouper, contexts);
    vector_deinit(&grouper.expanded);
    vector_deinit(&grouper.callers);
    segment_index_deinit(&grouper.ranges);
    vector_deinit(&grouper.segments);
    vector_deinit(&grouper.calls);
    vector_deinit(&grouper.frames);
}

void group_counts(struct generator *generator, struct raw_profile *raw) {
    const struct execution *execution = generator->execution;
    if (execution->contexts) {
        group_contexts(generator, execution->contexts, raw);
        raw_profile_sort(raw);
        return;
    }
    raw->borrows_spans = true;
    VECTOR_PUSH(&raw->groups,
                (struct raw_group){.ranges = execution->ranges, .branches = execution->branches});
}
