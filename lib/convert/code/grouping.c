// Sorts counts into the groups of a raw profile. With lines, a range is cut wherever it enters or
// leaves an inlined call, since each part has a context of its own. Probes carry their inlining with
// them, so there the stack of real calls is enough.
#include "convert/code/coverage.h"
#include "convert/code/frames.h"
#include "tally/contexts.h"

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

struct stack_and_scope {
    uint64_t stack;
    const struct source_scope *scope;
};

DEFINE_BYTES_MAP(segment_index, struct range, struct slice);
DEFINE_BYTES_MAP(group_cache, struct stack_and_scope, size_t);

struct grouper {
    struct generator *generator;
    const struct stack_tree *stacks;
    struct raw_profile *raw;
    struct group_cache groups; // index + 1
    VECTOR(struct segment_in_scope) segments;
    struct segment_index ranges;
    struct addresses calls;
    struct frames frames;
};

static void list_calls(struct grouper *grouper, uint64_t stack) {
    struct addresses *calls = &grouper->calls;
    for (calls->count = 0; stack && calls->count < MOST_CALLS;) {
        struct stack_node node = stack_tree_node(grouper->stacks, stack);
        VECTOR_PUSH(calls, node.address);
        stack = node.parent;
    }
    for (size_t i = 0, j = calls->count; i + 1 < j--; i++) {
        uint64_t inner = calls->items[i];
        calls->items[i] = calls->items[j];
        calls->items[j] = inner;
    }
}

// Empty if any frame lacks debug information.
static struct context source_context(struct grouper *grouper, const struct source_scope *scope) {
    struct generator *generator = grouper->generator;
    if (!scope)
        return (struct context){0};
    grouper->frames.count = 0;
    VECTOR_FOR_EACH (call, &grouper->calls) {
        const struct source_place *place = generator_place(generator, *call);
        if (!place)
            return (struct context){0};
        frames_add_source(&grouper->frames, generator, place->scope,
                          generator_location(generator, place->scope, place->at));
    }
    frames_add_source(&grouper->frames, generator, scope, (struct location){0});
    return frames_finish(&grouper->frames, &generator->options->contexts);
}

static struct raw_group *group_of(struct grouper *grouper, uint64_t stack,
                                  const struct source_scope *scope) {
    struct raw_profile *raw = grouper->raw;
    size_t *known = group_cache_slot(&grouper->groups, (struct stack_and_scope){stack, scope});
    if (*known)
        return &raw->groups.items[*known - 1];
    list_calls(grouper, stack);
    struct raw_group *group =
        raw->kind == RAW_BY_STACK
            ? raw_group_of_stack(raw, addresses_finish(&grouper->calls,
                                                       &grouper->generator->options->contexts))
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
            VECTOR_PUSH(&grouper->segments, (struct segment_in_scope){instruction->address, 0, scope});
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

static void group_contexts(struct generator *generator, const struct context_counts *contexts,
                           struct raw_profile *raw) {
    raw->kind = binary_has_probes(generator->binary) ? RAW_BY_STACK : RAW_BY_CONTEXT;
    struct grouper grouper = {.generator = generator, .stacks = &contexts->stacks, .raw = raw};
    MAP_FOR_EACH (entry, &contexts->ranges)
        group_range(&grouper, entry->key, entry->value);
    MAP_FOR_EACH (entry, &contexts->branches) {
        struct stack_span branch = entry->key;
        struct raw_group *group = group_of(&grouper, branch.stack, scope_at(&grouper, branch.from));
        VECTOR_PUSH(&group->branches, (struct span){branch.from, branch.to, entry->value});
    }
    group_cache_deinit(&grouper.groups);
    segment_index_deinit(&grouper.ranges);
    vector_deinit(&grouper.segments);
    vector_deinit(&grouper.calls);
    vector_deinit(&grouper.frames);
}

static void group_flat(struct binary *binary, const struct counts *counts,
                       struct raw_group *group) {
    MAP_FOR_EACH (entry, &counts->ranges)
        if (entry->value && binary_runs_straight(binary, entry->key.first, entry->key.last))
            VECTOR_PUSH(&group->ranges,
                        (struct span){entry->key.first, entry->key.last, entry->value});
    MAP_FOR_EACH (entry, &counts->branches) {
        struct span branch = {entry->key.from, entry->key.to, entry->value};
        if (!binary_instruction_at(binary, branch.from))
            branch.from = ADDRESS_EXTERNAL;
        if (branch.count && binary_instruction_at(binary, branch.to))
            VECTOR_PUSH(&group->branches, branch);
    }
}

void group_counts(struct generator *generator, const struct counts *counts,
                  struct raw_profile *raw) {
    prefetch_code(generator->binary, counts, generator->options->threads);
    if (counts->contexts)
        group_contexts(generator, counts->contexts, raw);
    else
        group_flat(generator->binary, counts, VECTOR_APPEND(&raw->groups));
    raw_profile_settle(raw);
}
