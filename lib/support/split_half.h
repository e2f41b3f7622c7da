// Measures how far a set of counts is from settling, by the split-half method.
//
// Each observation of the program goes to one of two halves, as if by a coin. The halves differ
// about twice as much as their sum differs from an endless recording.
#pragma once

#include "support/containers/map.h"

struct halves {
    uint64_t weights[2];
};

static inline void halves_add(struct halves *sum, struct halves more) {
    count_add(&sum->weights[0], more.weights[0]);
    count_add(&sum->weights[1], more.weights[1]);
}

// By the first address of a stretch of code. All zero is empty.
DEFINE_MAP(split_half, uint64_t, struct halves, hash_u64, u64_equal);

// The samples of one burst lie nanoseconds apart, and one thread's bursts much further.
static inline uint64_t burst_of_time(uint64_t nanoseconds) {
    return nanoseconds >> 16;
}

static inline unsigned half_of_time(uint64_t nanoseconds) {
    return hash_u64(burst_of_time(nanoseconds)) & 1;
}

void split_half_add(struct split_half *split, uint64_t address, struct halves more);

// The share of the weight that is likely to be in the wrong place, from 0 to 1.
double split_half_error(const struct split_half *split);
