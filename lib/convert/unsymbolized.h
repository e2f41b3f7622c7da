// llvm-profgen's unsymbolized profile: counts of ranges and branches as text, which can be made
// where the recording is and turned into a profile elsewhere.
//
//     [main:3 @ work]     a context, if any: frames, or with probes the addresses of calls
//       1                 the number of ranges
//       1a0-1bc:20
//       1                 the number of branches
//       1bc->1a0:19
//
// Addresses are hexadecimal, less `base`.
#pragma once

#include "convert/code.h"
#include "support/buffer.h"

void unsymbolized_encode(struct binary *binary, const struct counts *counts,
                         const struct code_options *options, uint64_t base, struct buffer *out);

// As convert_code, which is what `accesses` are for. An error in the text gives its line.
MUST_USE struct error *convert_unsymbolized(struct binary *binary, struct text text, uint64_t base,
                                            const struct access_counts *accesses,
                                            const struct code_options *options,
                                            struct profile *profile);
