// Keeps a profile's plan in its file. Deriving a plan reads the whole profile, which would cost
// more than compiling a small source file does.
//
// The stored plan is only a cache: without one of this version, it is derived again.
#pragma once

#include "layout/plan.h"
#include "profile/io.h"

// Like profile_write, and adds the plan where the format has room for it.
MUST_USE struct error *plan_write_profile(const struct profile *profile,
                                          const struct write_options *options, const char *path);

// Fills an empty plan from the profile at `path`. One that LLVM wrote gives an empty plan.
MUST_USE struct error *plan_read(struct plan *plan, const char *path);
