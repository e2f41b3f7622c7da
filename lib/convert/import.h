// Turns what another profiler counted into a profile. One unit of its count stands for a sample.
#pragma once

#include "input/foreign.h"
#include "profile/profile.h"
#include "tally/tally.h"

// Adds `input`, which foreign_recognizes, to `sum`, and describes it in `run`, whose strings `sum`
// owns. Of `options` it heeds the binaries, the event, the threads and the warnings.
MUST_USE struct error *import_profile(struct stream *input, const struct tally_options *options,
                                      struct profile *sum, struct run *run);
