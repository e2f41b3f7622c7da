// Keeps what ran in terms of machine code, for tools that lay out the very code that was recorded.
#pragma once

#include "execution/execution.h"
#include "profile/profile.h"

// Fills the tables of ranges and branches.
void generate_spans(const struct execution *execution, struct profile *profile);

// Fills the tables of blocks and edges. Fails if the binary has no map of its blocks.
MUST_USE struct error *generate_blocks(const struct execution *execution, struct profile *profile);
