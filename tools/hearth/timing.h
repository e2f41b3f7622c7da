// Times two commands in pairs, until it is clear which is faster or the time is up.
#pragma once

#include "analysis/speedup.h"
#include "hearth/process.h"
#include "report/json.h"

struct contest {
    const char *commands[2]; // the old and the new, for the shell
    const char *titles[2];
    double seconds; // or 0 for the default, which stretches for slow commands
    size_t pairs;   // exactly so many, or 0

    // Runs before each command, untimed. May be null.
    struct error *(*prepare)(void *context, int side);
    void *context;
};

struct contest_result {
    struct speedup speedup;
    size_t pairs;
    struct process_cost costs[2]; // the median times, and the greatest memory
};

MUST_USE struct error *contest_run(const struct contest *contest, struct contest_result *result);

// A sentence about `subject`, the new command, and `other`. The caller frees it.
char *contest_describe(const struct contest_result *result, const char *subject, const char *other);

// Sets "speedup", "low", "high", "verdict" and "pairs".
void contest_set_json(json_object *object, const struct contest_result *result);
