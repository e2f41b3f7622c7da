// Turns accesses by address into the profile's data tables, which name objects by key.
#pragma once

#include "execution/execution.h"
#include "profile/profile.h"

// Adds nothing when the execution has no data accesses.
void generate_data(const struct execution *execution, bool with_types, struct warnings *warnings,
                   struct profile *profile);
