// Turns what another profiler counted into a profile. One unit of its count stands for a sample.
#pragma once

#include "binary/binary.h"
#include "execution/run.h"
#include "import/formats/foreign.h"
#include "profile/profile.h"

struct import_options {
    const char *const *binaries; // paths; with none, the program that the file names
    size_t binary_count;
    struct binary_options binary_options;
    const char *event; // or null for instructions
    unsigned threads;
    struct warnings *warnings;
};

struct import_result {
    struct run run; // the profile owns its strings
    bool lacked_binary;
};

// Adds `input`, which foreign_recognizes, to `sum`.
MUST_USE struct error *import_profile(struct stream *input, const struct import_options *options,
                                      struct profile *sum, struct import_result *result);
