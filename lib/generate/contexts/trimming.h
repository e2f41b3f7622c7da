// Takes out of a profile what would only cost the compiler time or mislead it.
#pragma once

#include "generate/contexts/context_tree.h"
#include "profile/summary.h"

struct thresholds {
    uint64_t hot, cold;
    uint64_t hottest; // the least count among the lines that make up a tenth of the profile
};

struct thresholds thresholds_of(const struct summary *summary, const struct code_options *options);

// Removes the functions whose totals are below `least`.
void trim_functions(struct profile *profile, uint64_t least);

// Merges or removes, as the options say, the contexts whose totals are below `least`.
void trim_contexts(struct context_tree *tree, uint64_t least);

// Removes the initialisers of C++ globals. Every unit has its own under the same names, so their
// sum describes none of them.
void trim_initializers(struct profile *profile);
