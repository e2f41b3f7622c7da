// Whether a recording was long enough: how many samples each line of the hot functions has.
#pragma once

#include "profile/profile.h"

// Takes functions from the densest down until they hold `cutoff` parts per million of all samples,
// and gives the mean count per line of the last. 0 for an empty profile.
double profile_density(const struct profile *profile, uint32_t cutoff);
