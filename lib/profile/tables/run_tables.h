// Tables that say where a profile came from, and what became of each sample.
#pragma once

#include "profile/tables/table.h"
#include "support/origin.h"

#define RUN_TABLES(X) X(runs, run_row) X(drops, drop_row) X(halves, halves_row) X(times, time_row)

// One recording, as converted for one binary.
struct run_row {
    uint64_t run;         // a hash of what the recording says, so the same on any host
    struct name binary;   // base name
    struct name build_id; // in hex, or empty
    struct name method;   // "branch stacks", "timer samples", "data accesses", or another profiler
    struct name event;    // as the recording names it, or empty
    uint64_t samples;     // `used`, plus the run's drops
    uint64_t used;
    uint64_t branches;         // taken branches in the samples that were used
    uint64_t lost;             // samples that never reached the recording
    uint64_t observations;     // independent looks at the binary; 0 if not known
    uint32_t latency_filtered; // 1 if the hardware left out the loads that were fast
};

struct drop_row {
    uint64_t run;
    struct name reason; // a key from support/drop_reason.h
    uint64_t count;
};

// A stretch of code, and its weight in each of two random halves of the observations.
struct halves_row {
    struct name binary, build_id;
    uint64_t address;
    uint64_t first, second;
};

// The time that one recording spent in one binary.
struct time_row {
    uint64_t recording;
    struct name binary;             // base name, KERNEL_NAME, or empty for code with no file
    uint64_t amount, without_lines; // in thousandths of a sample; the first includes the second
};
