// LLVM's own data-access profile, as the YAML that `llvm-profdata merge --memprof-version=4` reads.
// It is for builds that cannot load the plugin, and can say only hot or cold, by symbol.
#pragma once

#include "profile/profile.h"
#include "support/containers/buffer.h"
#include "support/error.h"

// Fails if the profile has no access to an object that the format can name.
MUST_USE struct error *memprof_write(const struct profile *profile, struct warnings *warnings,
                                     struct buffer *out);
