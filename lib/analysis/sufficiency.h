// Whether there are enough samples. This is the only rule for it: the recorder, the converter, the
// report and the plugin all ask here.
#pragma once

#include "profile/profile.h"

struct sufficiency {
    uint64_t observations; // independent looks at the program: bursts, or perf's samples
    double error;          // the share of the counts that would still move with more of them
    bool is_enough;
    double shortfall; // how many times as long a recording would be enough; 1 or less if it is
};

// `measured_error` is as split_half_error gives it.
struct sufficiency sufficiency_assess(uint64_t observations, double measured_error);

enum count_origin {
    COUNTS_SAMPLED,
    COUNTS_UNKNOWN,        // the profile lists no runs
    COUNTS_EXACT,          // from a simulator
    COUNTS_FUNCTION_TIMES, // from VTune
};

enum count_origin profile_count_origin(const struct profile *profile);

// Means something only where the counts were sampled.
struct sufficiency profile_sufficiency(const struct profile *profile);

// Whether an object that no sample touched may be called cold.
bool profile_shows_cold_data(const struct profile *profile);

// Whether the tables of halves and times speak for most of the profile. Older profiles and other
// profilers' counts, which lack them, may have been merged in.
bool profile_has_evidence(const struct profile *profile);
