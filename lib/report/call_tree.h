// A profile as a top-down tree. It follows the recorded call stacks if there are any, and otherwise
// the profile's own contexts and inlining.
#pragma once

#include "profile/profile.h"

struct tree_node {
    struct name function;
    uint32_t depth; // 0 at a root
    bool is_inlined;
    uint64_t self, total;
};

struct call_tree {
    const char *basis; // "call stacks", "calling contexts" or "inlining"
    uint64_t total;
    VECTOR(struct tree_node) nodes; // each followed by its callees, hottest first
};

struct call_tree call_tree_of(const struct profile *profile);
void call_tree_deinit(struct call_tree *tree);

// The part of a record's total that is in none of its inlinees.
uint64_t samples_self(const struct samples *samples);
