// Makes Hearth's whole profile of one execution: LLVM's part, and every table.
#pragma once

#include "execution/run.h"
#include "generate/code.h"

// Fills an empty profile. Fails rather than leave it empty.
MUST_USE struct error *generate_profile(const struct execution *execution,
                                        const struct code_options *options,
                                        struct profile *profile);

// Adds one run of the binary to the profile's tables.
void generate_run(const struct run *run, const char *binary, const struct build_id *build_id,
                  struct profile *profile);
