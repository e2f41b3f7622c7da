// Disjoint address ranges in a search tree that is never changed: adding a range gives a new tree,
// which shares most of the old one. So every past state of an address space stays readable, by any
// thread, at the cost of a few nodes for each mapping. Null is the empty tree.
#pragma once

#include "support/containers/arena.h"

struct span {
    uint64_t start, end;
    const struct module *module;
    uint64_t bias; // of an image: its run-time addresses less its link-time ones
};

struct span_tree;

// `span` replaces whatever it overlaps.
const struct span_tree *span_tree_put(struct arena *arena, const struct span_tree *tree,
                                      struct span span);

// The span that holds `address`, or else the gap that does, with a null module.
struct span span_tree_find(const struct span_tree *tree, uint64_t address);
