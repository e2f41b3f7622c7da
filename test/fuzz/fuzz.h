// What the fuzz targets share. utils/fuzz runs each in a folder that holds two builds of
// Inputs/mixed.c, "lines" and "probes".
//
// An input is always a plain file that the tools take too, so its size picks among the options.
#pragma once

#include "generate/code.h"
#include "profile/io.h"

#include <assert.h>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's entry point
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// The path of a file that holds `data`, until the next call.
const char *fuzz_file(const uint8_t *data, size_t size);

// Frees `err`, which must explain itself, and says whether there was none.
bool fuzz_succeeds(struct error *err);

// "lines" or "probes".
const char *fuzz_program_path(bool probes);
struct binary *fuzz_program(bool probes);

struct code_options fuzz_code_options(void);

// Aborts unless Hearth can read what it writes of `profile`.
void fuzz_check_writable(const struct profile *profile, enum profile_format format);
