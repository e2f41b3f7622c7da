// Makes Hearth's whole profile of one binary: LLVM's part, and every table.
#pragma once

#include "convert/code.h"
#include "tally/tally.h"

// Fills an empty profile, and uses the target's counts up. Fails rather than leave it empty.
MUST_USE struct error *convert_target(struct target *target, const struct code_options *options,
                                      struct profile *profile);

// Adds the account of one run to the profile's tables.
void convert_run(const struct run *run, const char *binary, const struct build_id *build_id,
                 struct profile *profile);
