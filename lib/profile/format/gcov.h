// The profile that GCC's -fauto-profile reads: version 2 for GCC 12 to 15, and version 3 from 16.
//
// GCC stops reading where its part ends. The whole profile follows that as extbinary, and then its
// size and a mark, so that Hearth's other commands take the same file.
#pragma once

#include "profile/io.h"

enum { FIRST_GCOV2_GCC = 12, FIRST_GCOV3_GCC = 16 };

MUST_USE struct error *gcov_profile_encode(const struct profile *profile,
                                           const struct write_options *options, struct buffer *out);

// The version, or 0 if `bytes` are in another format.
uint32_t gcov_profile_version(struct text bytes);

// Narrows `bytes` to the extbinary profile at their end.
MUST_USE struct error *gcov_profile_unwrap(struct text *bytes);
