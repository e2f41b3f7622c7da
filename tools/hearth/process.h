// Runs other programs quietly, and keeps what they print in case they fail.
#pragma once

#include "support/containers/buffer.h"
#include "support/error.h"

struct process_cost {
    double seconds, cpu_seconds;
    uint64_t peak_bytes;
};

struct process_job {
    const char *title;            // for a message: "the build"
    const char *const *arguments; // ended by null
    char *const *environment;     // or null for Hearth's own
    struct buffer *output;        // gets its standard output; if null, that goes with the errors
    const char *hint;             // for a failure; null for the usual one
    bool shows_errors;            // at once, and even if it succeeds
    bool drops_output;            // so that writing it costs no time
};

// Fails unless the program exits with 0, and then first prints the end of what it wrote.
MUST_USE struct error *process_run(struct process_job job, struct process_cost *cost);

#define SHELL_COMMAND(command) ((const char *const[]){"/bin/sh", "-c", command, NULL})
