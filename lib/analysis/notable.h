// When a fact is large enough to be put before the user unasked.
#pragma once

#include "support/base.h"
#include "support/machine.h"

static inline bool is_notable_share(double part, double whole) {
    return part > 0.1 * whole;
}

// `share` is of all accesses.
static inline bool is_worth_an_edit(double share) {
    return share >= 0.02;
}

// Some samples are always dropped, so it takes more of those.
static inline bool is_notable_drop(double dropped, double samples) {
    return samples && dropped > 0.2 * samples;
}

// Whether touched bytes fill so little of their cache lines that packing them could pay.
static inline bool is_scattered(uint64_t bytes, uint64_t lines, uint64_t pages) {
    return pages > 2 && (double)bytes < 0.25 * CACHE_LINE * (double)lines;
}

// Data that the first level of cache and of the page table hold with ease gains nothing by moving,
// and nor does data that is seldom used.
static inline bool layout_may_matter(double static_share, uint64_t lines, uint64_t pages) {
    return is_notable_share(static_share, 1) && (lines > 128 || pages > 16);
}
