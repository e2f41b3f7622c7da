#include "convert/code/raw.h"

static int span_compare(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

static void spans_settle(struct spans *spans) {
    VECTOR_SORT(spans, span_compare);
    size_t kept = 0;
    VECTOR_FOR_EACH (span, spans) {
        if (kept && span_compare(&spans->items[kept - 1], span) == 0)
            count_add(&spans->items[kept - 1].count, span->count);
        else
            spans->items[kept++] = *span;
    }
    spans->count = kept;
}

void raw_profile_settle(struct raw_profile *raw) {
    VECTOR_FOR_EACH (group, &raw->groups) {
        spans_settle(&group->ranges);
        spans_settle(&group->branches);
    }
}

// A new group's key is copied to `*copy`, which is otherwise left alone.
static struct raw_group *group_of(struct raw_profile *raw, const void *bytes, size_t size,
                                  const void **copy) {
    struct text key = {size ? bytes : "", size};
    const size_t *known = group_index_find(&raw->index, key);
    if (known)
        return &raw->groups.items[*known];
    *copy = key.data = arena_copy(&raw->arena, key.data, size);
    *group_index_slot(&raw->index, key) = raw->groups.count;
    return VECTOR_APPEND(&raw->groups);
}

struct raw_group *raw_group_of_context(struct raw_profile *raw, struct context context) {
    const void *copy = NULL;
    struct raw_group *group =
        group_of(raw, context.frames, context.depth * sizeof(*context.frames), &copy);
    if (copy)
        group->context = (struct context){copy, context.depth};
    return group;
}

struct raw_group *raw_group_of_stack(struct raw_profile *raw, struct call_stack stack) {
    const void *copy = NULL;
    struct raw_group *group = group_of(raw, stack.calls, stack.depth * sizeof(*stack.calls), &copy);
    if (copy)
        group->stack = (struct call_stack){copy, stack.depth};
    return group;
}

void raw_profile_deinit(struct raw_profile *raw) {
    VECTOR_FOR_EACH (group, &raw->groups) {
        vector_deinit(&group->ranges);
        vector_deinit(&group->branches);
    }
    vector_deinit(&raw->groups);
    group_index_deinit(&raw->index);
    arena_deinit(&raw->arena);
}
