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

// A plan that is read in place: copying a large one would take several milliseconds.
struct plan_file {
    struct plan plan;
    bool is_derived; // and so owns its entries, which otherwise lie in one of these
    struct text mapped;
    struct buffer unpacked;
};

// `file` starts as all zero. A profile that LLVM wrote gives an empty plan.
MUST_USE struct error *plan_file_open(struct plan_file *file, const char *path);
void plan_file_close(struct plan_file *file);
