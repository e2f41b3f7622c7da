// Tables that say where a profile came from, and what became of each sample.
#pragma once

#include "profile/tables/table.h"

#define RUN_TABLES(X) X(runs, run_row) X(drops, drop_row)

// One recording, as converted for one binary.
struct run_row {
    uint64_t run;         // a hash of what the recording says, so the same on any host
    struct name binary;   // base name
    struct name build_id; // in hex, or empty
    struct name method;   // "branch stacks", "timer samples", "data accesses", or another profiler
    struct name event;    // as the recording names it, or empty
    uint64_t samples;     // `used`, plus the run's drops
    uint64_t used;
    uint64_t branches; // taken branches in the samples that were used
    uint64_t lost;     // samples that never reached the recording
};

struct drop_row {
    uint64_t run;
    struct name reason; // a key from support/drop_reason.h
    uint64_t count;
};

enum {
    LEAST_SIGHTINGS = 500,      // with fewer, a hot function may not have been seen yet
    BRANCHES_PER_SIGHTING = 16, // a long burst tells about as much as several hardware stacks
};

// How many looks at the program a recording amounts to.
static inline uint64_t run_sightings(uint64_t samples, uint64_t branches) {
    return max_u64(samples, branches / BRANCHES_PER_SIGHTING);
}
