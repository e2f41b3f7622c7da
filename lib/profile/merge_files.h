// Adding up many profile files, with memory that follows the size of the sum.
#pragma once

#include "profile/profile.h"
#include "support/error.h"

struct merge_input {
    const char *path;
    uint64_t weight;
};

DEFINE_VECTOR(merge_inputs, struct merge_input);

// Fills the empty `sum`. Of several faulty inputs, the error names the first.
MUST_USE struct error *profile_merge_files(struct profile *sum, const struct merge_inputs *inputs,
                                           unsigned threads, struct warnings *warnings);
