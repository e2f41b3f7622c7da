// What a recording holds: its events, processes and binaries. Needs none of those binaries.
#pragma once

#include "perf/recording.h"

struct contents_event {
    const char *name;
    uint64_t samples;
    uint64_t with_branches, with_callers, with_accesses;
};

struct contents_process {
    uint32_t pid;
    const char *command; // its last, or empty
    uint64_t samples;
};

struct contents_binary {
    const char *path;
    struct build_id build_id;
    uint64_t samples;
};

// Processes and binaries are in order of falling sample count.
struct contents {
    struct names names;
    const char *format, *architecture; // the second may be empty
    uint64_t samples, lost, aux_bytes;
    uint64_t first_time, last_time; // in nanoseconds; both 0 without times
    VECTOR(struct contents_event) events;
    VECTOR(struct contents_process) processes;
    VECTOR(struct contents_binary) binaries;
};

// Fills a contents that is all zero.
MUST_USE struct error *contents_read(struct contents *contents, struct stream *input,
                                     struct warnings *warnings);
void contents_deinit(struct contents *contents);
