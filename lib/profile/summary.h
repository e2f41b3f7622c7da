// LLVM's summary of a profile: how its line counts are distributed. The compiler trusts the stored
// summary to tell hot from cold.
#pragma once

#include "profile/profile.h"

// Cutoffs are shares of the total count, per million.
enum {
    SUMMARY_SCALE = 1000000,
    SUMMARY_HOT_CUTOFF = 990000,
    SUMMARY_COLD_CUTOFF = 999999,
    SUMMARY_ENTRY_COUNT = 16,
};

// The `lines` hottest lines, each with at least `least_count`, hold `cutoff` of the total.
struct summary_entry {
    uint32_t cutoff;
    uint64_t least_count;
    uint64_t lines;
};

struct summary {
    uint64_t total, most_count, most_head;
    uint64_t lines, functions;
    struct summary_entry entries[SUMMARY_ENTRY_COUNT];
};

// As in LLVM, the contexts of a function are added together first.
struct summary summary_of(const struct profile *profile);

// Each context counts as a function of its own.
struct summary summary_of_contexts(const struct profile *profile);

// The least count at the first cutoff that is not below `cutoff`. Hot means at least that of
// SUMMARY_HOT_CUTOFF, and cold at most that of SUMMARY_COLD_CUTOFF.
uint64_t summary_threshold(const struct summary *summary, uint32_t cutoff);

// Only the total and the entries, of lines that ran, each summed over all its inlined copies.
struct summary summary_of_source_lines(const struct profile *profile);
