// Turns accesses by address into the profile's data tables, which name objects by key.
#pragma once

#include "binary/binary.h"
#include "profile/profile.h"
#include "tally/counts.h"

// Adds nothing when `counts` has no data accesses.
void convert_data(struct binary *binary, const struct counts *counts, struct warnings *warnings,
                  struct profile *profile);
