// When a fact is large enough to be put before the user unasked.
#pragma once

#include "support/base.h"
#include "support/machine.h"

static inline bool is_notable_share(double part, double whole) {
    return part > 0.1 * whole;
}

// Some samples are always dropped, so it takes more of those.
static inline bool is_notable_drop(double dropped, double samples) {
    return samples && dropped > 0.2 * samples;
}

// Whether touched bytes fill so little of their cache lines that packing them could pay.
static inline bool is_scattered(uint64_t bytes, uint64_t lines, uint64_t pages) {
    return pages > 2 && (double)bytes < 0.25 * CACHE_LINE * (double)lines;
}
