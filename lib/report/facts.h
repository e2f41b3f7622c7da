// What there is to say about a profile, as one JSON document. The terminal and the page both print
// from it, so they cannot disagree. docs/report.md describes its members.
#pragma once

#include "binary/binary.h"
#include "profile/profile.h"
#include "report/json.h"

// All zero gives everything that the profile alone can tell.
struct fact_options {
    struct binary *binary;          // to name fields and to measure staleness
    struct binary *before, *after;  // to compare layouts
    const struct profile *baseline; // to compare shares with
    const char *source_directory;   // searched first for source files, or null
    bool omit_source;
    size_t most_rows; // of any one list; 0 for no limit
};

// The caller releases the result. `profile` gains the sources that only the binary knows.
MUST_USE json_object *facts_gather(struct profile *profile, const struct fact_options *options);
