// Turns what another profiler counted into a profile. One unit of its count stands for a sample.
#pragma once

#include "input/foreign.h"
#include "profile/profile.h"
#include "tally/tally.h"

struct import_result {
    struct run run; // the profile owns its strings
    bool lacked_binary;
};

// Adds `input`, which foreign_recognizes, to `sum`.
// Of `options` it heeds the binaries, the event, the threads and the warnings.
MUST_USE struct error *import_profile(struct stream *input, const struct tally_options *options,
                                      struct profile *sum, struct import_result *result);
