// Where llvm-profgen counts differently from `hearth convert`. The libraries know each difference
// only by what it does, and this is the one place that asks for them.
#pragma once

#include "tally/tally.h"

static const struct binary_quirks llvm_profgen_binary_quirks = {
    .keep_discarded_code = true,
    .keep_folded_functions = true,
    .keep_skeleton_copies = true,
    .keep_coroutines_apart = true,
    .keep_section_symbols = true,
    .join_all_namesakes = true,
    .miss_calls_to_clones = true,
    .assume_llvm_discriminators = true,
};

static const struct tally_quirks llvm_profgen_tally_quirks = {
    .only_branch_stacks = true,
    .ignore_periods = true,
    .trust_all_branches = true,
    .trust_link_addresses = true,
};
