// Ranges and branches, counted by the stack of calls that they ran under.
#pragma once

#include "tally/counts.h"

struct stack_node {
    uint64_t parent;  // a stack
    uint64_t address; // of the innermost call
};

DEFINE_BYTES_MAP(stack_index, struct stack_node, uint64_t);

// Numbers stacks. 0 is the empty one, and a stack's number is above its parent's. All zero is empty.
struct stack_tree {
    VECTOR(struct stack_node) nodes; // by number, less one
    struct stack_index index;
};

static inline struct stack_node stack_tree_node(const struct stack_tree *tree, uint64_t stack) {
    return tree->nodes.items[stack - 1];
}

uint64_t stack_tree_push(struct stack_tree *tree, uint64_t stack, uint64_t call);
void stack_tree_deinit(struct stack_tree *tree);

// A range from its first address to its last, or a branch from its source to its target.
struct stack_span {
    uint64_t stack, from, to;
};

DEFINE_BYTES_MAP(stack_span_counts, struct stack_span, uint64_t);

// Every range here runs straight, and every address is an instruction's, but for the source of a
// branch, which may be external. A stack starts after its innermost external frame.
struct context_counts {
    struct stack_tree stacks;
    struct stack_span_counts ranges, branches;
};
