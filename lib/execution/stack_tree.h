// Gives each call stack a number, and stores the frames that stacks share only once.
//
// A stack is its parent and one more frame. A frame is any number: usually the address of a call.
// Stack 0 is the empty one, and every other has a higher number than its parent, so a loop over the
// numbers meets callers before their callees.
#pragma once

#include "support/containers/map.h"
#include "support/containers/vector.h"

#include <assert.h>

struct stack_node {
    uint64_t parent, frame;
};

DEFINE_BYTES_MAP(stack_index, struct stack_node, uint64_t);

// All zero is empty.
struct stack_tree {
    VECTOR(struct stack_node) nodes; // by number, less one
    struct stack_index index;
};

static inline struct stack_node stack_tree_node(const struct stack_tree *tree, uint64_t stack) {
    assert(stack && stack <= tree->nodes.count);
    return tree->nodes.items[stack - 1];
}

// The number of `stack` with `frame` on top.
uint64_t stack_tree_push(struct stack_tree *tree, uint64_t stack, uint64_t frame);

// Pushes each stack of `from` onto `into` with `push`. Returns their new numbers, to be freed.
uint64_t *stack_tree_copy(struct stack_tree *into, const struct stack_tree *from,
                          uint64_t (*push)(struct stack_tree *, uint64_t, uint64_t));

void stack_tree_deinit(struct stack_tree *tree);

// A tree with the weight of the samples that ended in each stack. All zero is empty.
struct stack_counts {
    struct stack_tree tree;
    VECTOR(uint64_t) weights; // by number; the last stacks may have none yet
};

static inline uint64_t stack_counts_at(const struct stack_counts *counts, uint64_t stack) {
    return stack < counts->weights.count ? counts->weights.items[stack] : 0;
}

void stack_counts_add(struct stack_counts *counts, uint64_t stack, uint64_t weight);
void stack_counts_merge(struct stack_counts *into, const struct stack_counts *from);
void stack_counts_deinit(struct stack_counts *counts);
