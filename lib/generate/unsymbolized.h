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

#include "generate/code.h"
#include "support/containers/buffer.h"

void unsymbolized_encode(const struct execution *execution, const struct code_options *options,
                         uint64_t base, struct buffer *out);

// As generate_code, with `text` in place of the execution's ranges and branches. An error in the text gives its line.
MUST_USE struct error *generate_from_unsymbolized(const struct execution *execution,
                                                  struct text text, uint64_t base,
                                                  const struct code_options *options,
                                                  struct profile *profile);
