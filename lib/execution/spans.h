// Counted ranges and branches, in order of address.
#pragma once

#include "support/containers/vector.h"

// A range from its first address to its last, or a branch from its source to its target.
struct span {
    uint64_t from, to;
    uint64_t count;
};

DEFINE_VECTOR(spans, struct span);

// Orders spans by address, and sums those that are equal.
void spans_sort(struct spans *spans);

// Those of the sorted `spans` that start at `from`. Borrowed.
struct spans spans_from(const struct spans *spans, uint64_t from);

// Fills `coverage` with disjoint spans over just what `ranges` cover, by address. The count of each
// is the sum of the ranges over it, which is how often each of its instructions ran.
void coverage_of(const struct spans *ranges, struct spans *coverage);
