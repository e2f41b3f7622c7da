// What the parts of the tally share.
#pragma once

#include "tally/spaces/catalog.h"

struct tally {
    struct tally_options options;
    struct catalog catalog;
    struct names names;
    struct account account;
    struct times_spent times;
    const char *first_input;
    size_t input_count;
    bool has_branch_stacks;
    VECTOR(struct candidate *) targets;
};

// Why no sample was used.
MUST_USE struct error *explain_no_samples(const struct tally *tally);

// Fails if the targets would give a profile that misleads, and warns if they give a weak one.
MUST_USE struct error *explain_targets(const struct tally *tally);
