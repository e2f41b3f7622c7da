// Records a command or a running process, by looking ahead: see docs/look-ahead.md.
//
// Recording takes over the calling process's signals and children, and does not give them back.
#pragma once

#include "record/pause/visit.h"

struct record_options {
    const char *output;
    char *const *command; // or null, to record `pid`
    pid_t pid;
    double duration; // in seconds, or 0 for as long as `pid` lives
    double overhead; // as a fraction
    uint64_t most_bytes;
    bool with_callers;
    bool until_enough;
    bool never_stop; // a thread with ptrace
};

struct record_result {
    int status;      // the command's, as from waitpid
    bool has_output; // even if recording ended with an error
    bool is_full;    // it ended at `most_bytes`
    struct sampler_totals totals;
    struct visit_totals visits;
    struct coverage_verdict coverage;
    uint64_t bytes;
    uint64_t elapsed; // in nanoseconds
};

// Once the command has started it is left to finish, whatever goes wrong.
MUST_USE struct error *record(const struct record_options *options, struct record_result *result,
                              struct warnings *warnings);
