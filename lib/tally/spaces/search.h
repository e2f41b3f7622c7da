// Finds the binary that a recording names, on the machine that converts it.
#pragma once

#include "tally/tally.h"

struct wanted_binary {
    const char *path;
    struct build_id build_id; // of size 0 when not known
    const char *recording;    // its path, or null
};

// Looks by build ID, then by path. A failure also sets the reason to drop the binary's samples.
MUST_USE struct error *search_binary(const struct wanted_binary *wanted,
                                     const struct tally_options *options, struct binary **out,
                                     enum drop_reason *reason);

// The binary at the recorded path, under the sysroot if there is one. Null if there is none.
struct binary *search_recorded_path(const char *path, const struct tally_options *options);
