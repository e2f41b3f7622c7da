// How much of a profile still matches a binary.
#pragma once

#include "analysis/staleness/code_index.h"
#include "analysis/staleness/object_index.h"

struct stale_item {
    struct name name; // of a function, or the key of an object
    uint64_t count;
    bool is_missing; // otherwise it has changed
};

struct profile_match {
    uint64_t total, matching;
    VECTOR(struct stale_item) stale; // the largest count first
};

struct staleness {
    bool is_recorded_build;
    struct profile_match code, data;
    bool is_stale; // enough so to record again

    // What the plugin saw of the profile while it compiled the binary.
    bool has_marks;
    struct profile_match applied;
    bool is_partly_applied; // much less than matches
};

// The indexes are of `binary`.
struct staleness staleness_of(const struct profile *profile, struct binary *binary,
                              const struct code_index *code, const struct object_index *objects);
void staleness_deinit(struct staleness *staleness);
