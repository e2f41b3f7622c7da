#include "generate/code/raw.h"

void raw_profile_sort(struct raw_profile *raw) {
    VECTOR_FOR_EACH (group, &raw->groups) {
        spans_sort(&group->ranges);
        spans_sort(&group->branches);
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
    for (size_t i = 0; i < raw->groups.count && !raw->borrows_spans; i++) {
        vector_deinit(&raw->groups.items[i].ranges);
        vector_deinit(&raw->groups.items[i].branches);
    }
    vector_deinit(&raw->groups);
    group_index_deinit(&raw->index);
    arena_deinit(&raw->arena);
}
