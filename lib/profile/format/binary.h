// LLVM's extbinary format, and the older plain binary one, which is a summary, a name table and
// function records with no frame around them. See docs/profile-format.md.
#pragma once

#include "profile/io.h"

MUST_USE struct error *binary_profile_encode(const struct profile *profile,
                                             const struct write_options *options,
                                             struct buffer *out);

bool binary_profile_recognise(struct text bytes);

// Beside the bits that profile_read_tables takes, `wanted` may have this one, for all of LLVM's part.
#define FUNCTIONS_BIT (VTABLES_BIT << 1)

MUST_USE struct error *binary_profile_decode(struct profile *profile, struct text bytes,
                                             uint64_t wanted);
