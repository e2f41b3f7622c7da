// Follows how well each binary has been sampled so far, as `hearth convert` will measure it.
#pragma once

#include "analysis/sufficiency.h"
#include "binary/elf_file.h"
#include "perf/sample.h"
#include "record/process/mappings.h"
#include "support/split_half.h"

struct covered_file {
    char *path;
    bool has_line_tables;
    uint64_t samples, bursts;
    uint64_t last_sample; // the number of the last that it was seen in
    struct split_half split;
};

// All zero is empty.
struct coverage {
    VECTOR(struct covered_file) files;
    uint64_t samples;
};

// Numbers a mapped file, from 1. `file` is null, and the number 0, unless it is a binary.
size_t coverage_file(struct coverage *coverage, const char *path, const struct elf_file *file);

void coverage_add(struct coverage *coverage, const struct mappings *mappings,
                  const struct sample *sample);

// For the binary that `hearth convert` takes by default: the busiest that has line tables.
struct sufficiency coverage_sufficiency(const struct coverage *coverage);

void coverage_deinit(struct coverage *coverage);
