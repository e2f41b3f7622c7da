// How many bytes of code each function has, out of line and in each place where it was inlined.
#pragma once

#include "generate/contexts/context_tree.h"

// A tree the other way up: the root's children are callees, and theirs are their callers. A node's
// total is its size. Needs only `callers.generator` to be set.
struct code_sizes {
    struct context_tree callers;
};

// Measures the sampled functions.
void code_sizes_measure(struct code_sizes *sizes);
void code_sizes_deinit(struct code_sizes *sizes);

// The size of the copy of the function whose inlining matches most of `node`'s context.
uint32_t code_size_of(const struct code_sizes *sizes, const struct context_node *node);
