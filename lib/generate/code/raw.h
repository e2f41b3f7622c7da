// Counts of ranges and branches that have been checked against the binary and grouped by calling
// context, but not yet mapped to source: what llvm-profgen calls an unsymbolized profile.
#pragma once

#include "generate/code.h"

struct call_stack {
    const uint64_t *calls; // outermost first
    size_t depth;
};

// A flat profile has one group, with neither key.
struct raw_group {
    struct context context;  // with lines: the frames down to the function that holds the code
    bool was_inlined;        // that function, into its caller
    struct call_stack stack; // with probes: the calls that are on the stack
    struct spans ranges, branches;
};

DEFINE_MAP(group_index, struct text, size_t, text_hash, text_equal);

enum raw_kind { RAW_FLAT, RAW_BY_CONTEXT, RAW_BY_STACK };

// All zero is empty. The names in contexts are those of the profile that it is made for.
struct raw_profile {
    enum raw_kind kind;
    bool borrows_spans; // from an execution
    VECTOR(struct raw_group) groups;
    struct group_index index;
    struct arena arena;
};

// These find a group or add an empty one, which moves the others. They copy the key.
struct raw_group *raw_group_of_context(struct raw_profile *raw, struct context context);
struct raw_group *raw_group_of_stack(struct raw_profile *raw, struct call_stack stack);

// Orders each group's spans by address, and sums those that are equal.
void raw_profile_sort(struct raw_profile *raw);

void raw_profile_deinit(struct raw_profile *raw);
