// Makes Hearth's whole profile of one execution: LLVM's part, and every table.
#pragma once

#include "execution/run.h"
#include "generate/code.h"
#include "support/split_half.h"

// Fills an empty profile. Fails rather than leave it empty.
MUST_USE struct error *generate_profile(const struct execution *execution,
                                        const struct code_options *options,
                                        struct profile *profile);

// These add what is known of the recordings to the profile's tables.
void generate_run(const struct run *run, const char *binary, const struct build_id *build_id,
                  struct profile *profile);
void generate_halves(const struct split_half *halves, const char *binary,
                     const struct build_id *build_id, struct profile *profile);
void generate_times(const struct times_spent *times, struct profile *profile);
