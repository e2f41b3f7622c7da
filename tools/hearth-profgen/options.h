// llvm-profgen's command line.
#pragma once

#include "generate/code.h"
#include "profile/io.h"

struct options {
    const char *binary, *output;
    const char *perf_script, *perf_data, *unsymbolized, *profile; // exactly one is set
    const char *accesses;
    int64_t pid; // or -1

    bool is_kernel, ignore_stacks;
    bool skip_symbolization;
    bool use_offset, base_is_first_segment;
    bool show_density, show_mappings, show_details;
    double least_density;
    int64_t density_cutoff;

    struct binary_options binary_options;
    struct code_options code;
    struct write_options write;
};

// Exits for --help, for --version and for a mistake.
struct options options_parse(int argc, char **argv);
