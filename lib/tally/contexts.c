#include "tally/contexts.h"

#include "tally/unwinder.h"

uint64_t stack_tree_push(struct stack_tree *tree, uint64_t stack, uint64_t call) {
    struct stack_node node = {stack, call};
    uint64_t *number = stack_index_slot(&tree->index, node);
    if (!*number) {
        VECTOR_PUSH(&tree->nodes, node);
        *number = tree->nodes.count;
    }
    return *number;
}

void stack_tree_deinit(struct stack_tree *tree) {
    vector_deinit(&tree->nodes);
    stack_index_deinit(&tree->index);
}

void context_counts_free(struct context_counts *contexts) {
    if (!contexts)
        return;
    stack_tree_deinit(&contexts->stacks);
    stack_span_counts_deinit(&contexts->ranges);
    stack_span_counts_deinit(&contexts->branches);
    free(contexts);
}
