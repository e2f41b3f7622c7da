// A profile in the formats of other viewers. Names are demangled.
#pragma once

#include "profile/profile.h"
#include "support/containers/buffer.h"
#include "support/error.h"

// For KCachegrind and callgrind_annotate.
MUST_USE struct error *callgrind_write(const struct profile *profile, struct warnings *warnings,
                                       struct buffer *out);

// "main;parse;next 42", for flame-graph tools.
MUST_USE struct error *folded_write(const struct profile *profile, struct warnings *warnings,
                                    struct buffer *out);

MUST_USE struct error *pprof_write(const struct profile *profile, struct warnings *warnings,
                                   struct buffer *out);

// For llvm-bolt -pa, on the binary that was recorded.
MUST_USE struct error *bolt_write(const struct profile *profile, struct warnings *warnings,
                                  struct buffer *out);

static inline struct error *error_no_code(void) {
    return error_hint(error_new("the profile has no samples of code"),
                      "hearth show and hearth report present its data accesses");
}
