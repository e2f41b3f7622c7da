// Follows how well each binary has been sampled so far, as `hearth convert` will measure it.
#pragma once

#include "analysis/sufficiency.h"
#include "binary/elf_file.h"
#include "perf/sample.h"
#include "record/process/mappings.h"
#include "support/split_half.h"

struct covered_file {
    char *path;
    struct build_id build_id;
    bool is_program, has_line_tables;
    uint64_t samples, bursts;
    uint64_t last_sample, last_burst; // the numbers of the last that it was seen in
    struct split_half split;          // by exact offset in the file
};

// All zero is empty.
struct coverage {
    VECTOR(struct covered_file) files;
    uint64_t samples, bursts;
};

// Numbers a mapped file, from 1. `file` is null, and the number 0, unless it is a binary.
size_t coverage_file(struct coverage *coverage, const char *path, const struct elf_file *file);

void coverage_add(struct coverage *coverage, const struct mappings *mappings,
                  const struct sample *sample);

struct coverage_verdict {
    struct sufficiency sufficiency;
    bool lacks_line_tables; // most of the hot code does, so recording for longer will not help
};

// For the binary that `hearth convert` takes by default: the busiest program that has line tables.
struct coverage_verdict coverage_assess(const struct coverage *coverage);

void coverage_deinit(struct coverage *coverage);
