// `hearth convert --refine`: adds to a profile the layout of the build that was optimised with it.
#pragma once

#include "execution/execution.h"
#include "profile/profile.h"

// Fills an empty profile with the first round's, less all that it says of machine code.
MUST_USE struct error *second_round_begin(struct profile *profile, const char *path);

// Fails unless the binary was built to be recorded again, and with the profile from `path`.
MUST_USE struct error *second_round_add(struct profile *profile, const char *path,
                                        const struct execution *execution);

// Whether a profile has what a second round needs.
MUST_USE struct error *second_round_check(const struct profile *profile, const char *path);
