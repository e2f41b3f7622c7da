// Turns counts of ranges and branches into LLVM's part of a profile, by llvm-profgen's rules.
#pragma once

#include "binary/binary.h"
#include "profile/profile.h"
#include "tally/counts.h"

struct code_options {
    unsigned threads;          // 0 suits the machine
    struct warnings *warnings; // or null

    bool use_probes;         // where the binary has them; otherwise lines
    bool fill_all_functions; // give zero counts to functions that were never sampled
    bool totals_from_lines;  // a total is the sum of its lines, not of its instructions' bytes
    bool list_symbols;       // name every function, so that the compiler can tell cold from new
};

// llvm-profgen's defaults.
struct code_options code_options_default(void);

// Fills the roots, the traits and the sources table of a profile that has no roots yet. Reads
// `ranges`, `branches` and `contexts`, and `accesses` for vtable counts. Timer samples in `ips`
// must have been turned into ranges. The profile stays empty if no count has debug information.
MUST_USE struct error *convert_code(struct binary *binary, const struct counts *counts,
                                    const struct code_options *options, struct profile *profile);
