#include "execution/stack_tree.h"

uint64_t stack_tree_push(struct stack_tree *tree, uint64_t stack, uint64_t frame) {
    struct stack_node node = {stack, frame};
    uint64_t *number = stack_index_slot(&tree->index, node);
    if (!*number) {
        VECTOR_PUSH(&tree->nodes, node);
        *number = tree->nodes.count;
    }
    assert(*number > stack);
    return *number;
}

uint64_t *stack_tree_copy(struct stack_tree *into, const struct stack_tree *from,
                          uint64_t (*push)(struct stack_tree *, uint64_t, uint64_t)) {
    uint64_t *numbers = xcalloc(from->nodes.count + 1, sizeof(*numbers));
    for (uint64_t stack = 1; stack <= from->nodes.count; stack++) {
        struct stack_node node = stack_tree_node(from, stack);
        numbers[stack] = push(into, numbers[node.parent], node.frame);
    }
    return numbers;
}

void stack_tree_deinit(struct stack_tree *tree) {
    vector_deinit(&tree->nodes);
    stack_index_deinit(&tree->index);
}

void stack_counts_add(struct stack_counts *counts, uint64_t stack, uint64_t weight) {
    while (counts->weights.count <= stack)
        VECTOR_PUSH(&counts->weights, 0);
    count_add(&counts->weights.items[stack], weight);
}

void stack_counts_merge(struct stack_counts *into, const struct stack_counts *from) {
    SCOPED(freep) uint64_t *numbers = stack_tree_copy(&into->tree, &from->tree, stack_tree_push);
    for (uint64_t stack = 1; stack < from->weights.count; stack++)
        stack_counts_add(into, numbers[stack], from->weights.items[stack]);
}

void stack_counts_deinit(struct stack_counts *counts) {
    stack_tree_deinit(&counts->tree);
    vector_deinit(&counts->weights);
}
