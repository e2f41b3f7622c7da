// Adding profiles together. Counts saturate, so any order and any grouping of the same weighted
// inputs gives the same profile.
//
// In a probe profile, counts that were taken on different control-flow graphs cannot be added. Of
// two such records the one with the larger checksum stays, since that choice ignores order too.
#pragma once

#include "profile/profile.h"
#include "support/error.h"

// Fails if the two are of kinds that cannot be added, such as lines and pseudo-probes.
MUST_USE struct error *profile_check_addable(const struct profile *into,
                                             const struct profile *from);

// Adds `weight` times `from`, tables included. Fails, with `into` unchanged, if their kinds differ.
// `conflicts`, unless null, grows by one for each clash of checksums.
MUST_USE struct error *profile_merge(struct profile *into, const struct profile *from,
                                     uint64_t weight, uint64_t *conflicts);

// Adds one record to another, which `profile` owns. Both use the same names, and neither lies
// inside the other.
void samples_merge(struct profile *profile, struct samples *into, const struct samples *from);
