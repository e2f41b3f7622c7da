// Where the recorded time went, and so how much a profile can gain at most.
#pragma once

#include "profile/profile.h"

enum time_place {
    TIME_PROGRAM,       // in a binary of this profile, where it has line tables
    TIME_WITHOUT_LINES, // in the rest of such a binary
    TIME_LIBRARY,       // in any other file
    TIME_KERNEL,
    TIME_UNKNOWN_CODE, // in JIT code, or where nothing is known to be mapped
    TIME_PLACE_COUNT
};

struct time_share {
    enum time_place place;
    const char *binary; // empty in the last two places; the profile owns it
    double share;
};

struct time_shares {
    VECTOR_FIELDS(struct time_share); // the largest first; none if the profile does not say
    double by_place[TIME_PLACE_COUNT];
    bool is_mostly_program;   // so that the rest is hardly worth a word
    bool is_mostly_libraries; // so that it is those which need a profile

    // If the program's own code took no time at all. Infinite if nothing else took any.
    double greatest_speedup;
};

// The caller releases the result with vector_deinit.
struct time_shares time_shares_of(const struct profile *profile);
