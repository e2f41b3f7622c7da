// What a recording holds: its events, processes and binaries. Needs none of those binaries.
#pragma once

#include "input/recording.h"

struct census_event {
    const char *name;
    uint64_t samples;
    uint64_t with_branches, with_callers, with_accesses;
};

struct census_process {
    uint32_t pid;
    const char *command; // its last, or empty
    uint64_t samples;
};

struct census_binary {
    const char *path;
    struct build_id build_id;
    uint64_t samples;
};

// Processes and binaries are in order of falling sample count.
struct census {
    struct names names;
    const char *format, *architecture; // the second may be empty
    uint64_t samples, lost, aux_bytes;
    uint64_t first_time, last_time; // in nanoseconds; both 0 without times
    VECTOR(struct census_event) events;
    VECTOR(struct census_process) processes;
    VECTOR(struct census_binary) binaries;
};

// Fills a census that is all zero.
MUST_USE struct error *census_take(struct census *census, struct stream *input,
                                   struct warnings *warnings);
void census_deinit(struct census *census);
