#include "generate/contexts/frames.h"

void frames_add_source(struct frames *frames, struct generator *generator,
                       const struct source_scope *scope, struct location at) {
    if (scope->caller)
        frames_add_source(frames, generator, scope->caller,
                          generator_location(generator, scope->caller, scope->call));
    VECTOR_PUSH(frames, (struct context_frame){generator_name(generator, scope->function), at});
}

// The compiler cannot follow a context through a call that has no probe, so one starts after it.
void frames_add_probe(struct frames *frames, struct generator *generator,
                      const struct probe_scope *scope, uint32_t at) {
    if (scope->caller && scope->call)
        frames_add_probe(frames, generator, scope->caller, scope->call);
    else if (scope->caller)
        frames->count = 0;
    VECTOR_PUSH(frames,
                (struct context_frame){generator_name(generator, scope->function), {at, 0}});
}

struct sequence {
    char *items;
    size_t count, item_size;
};

static inline bool items_equal(struct sequence sequence, size_t a, size_t b) {
    return memcmp(sequence.items + a * sequence.item_size, sequence.items + b * sequence.item_size,
                  sequence.item_size) == 0;
}

// The second copy of a run holds a multiple of its length, so most lengths fail at a glance.
static inline bool may_repeat(struct sequence sequence, size_t length) {
    for (size_t i = length; i < sequence.count; i += length)
        if (items_equal(sequence, i, i - length))
            return true;
    return false;
}

// Drops each run of `length` items that repeats the run before it, and gives the new count.
static inline size_t fold_runs(struct sequence sequence, size_t length) {
    size_t kept = length, matched = 0;
    for (size_t i = length; i < sequence.count; i++) {
        matched = items_equal(sequence, i, kept - length) ? matched + 1 : 0;
        memmove(sequence.items + kept++ * sequence.item_size,
                sequence.items + i * sequence.item_size, sequence.item_size);
        if (matched == length) {
            kept -= length;
            matched = 0;
        }
    }
    return kept;
}

// Short runs go first: a b b a b becomes a b a b, and then a b.
static inline size_t fold_recursion(struct sequence sequence, uint64_t longest) {
    for (size_t length = 1; length <= min_u64(longest, sequence.count / 2); length++)
        if (may_repeat(sequence, length))
            sequence.count = fold_runs(sequence, length);
    return sequence.count;
}

// A negative limit converts to a larger one than any count.
static size_t callers_to_keep(size_t count, int64_t limit) {
    return min_u64(min_u64(count, (uint64_t)limit), PROFILE_MOST_DEPTH - 1);
}

struct context frames_finish(struct frames *frames, const struct context_options *options) {
    struct name leaf = VECTOR_LAST(frames)->function;
    struct sequence callers = {(char *)frames->items, frames->count - 1, sizeof(*frames->items)};
    size_t count = fold_recursion(callers, options->most_recursion);
    frames->items[count] = (struct context_frame){.function = leaf};
    size_t kept = callers_to_keep(count, options->most_depth);
    return (struct context){frames->items + count - kept, kept + 1};
}

struct call_stack addresses_finish(struct addresses *calls, const struct context_options *options) {
    struct sequence callers = {(char *)calls->items, calls->count, sizeof(*calls->items)};
    size_t count = fold_recursion(callers, options->most_recursion);
    size_t kept =
        callers_to_keep(callers_to_keep(count, options->most_depth), options->most_stack_depth);
    return kept ? (struct call_stack){calls->items + count - kept, kept} : (struct call_stack){0};
}
