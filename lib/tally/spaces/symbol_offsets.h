// Places a binary by the symbols in perf's text, where that has no mappings.
//
// By default perf script prints "IP SYMBOL+OFFSET (FILE)", which tells where one function was
// loaded and so where all of its file was. Each sample is placed by its own symbol alone, so the
// result does not depend on which thread met what first. Landmarks belong to one thread.
#pragma once

#include "tally/spaces/processes.h"

DEFINE_MAP(symbol_offset_spaces, uint64_t, const struct space *, hash_u64, u64_equal);

struct symbol_offsets {
    struct arena arena;
    struct symbol_offset_spaces spaces;
};

// A space that holds just the file of the sample's symbol, or null if that cannot be placed.
const struct space *symbol_offsets_space(struct symbol_offsets *symbol_offsets,
                                         struct processes *processes, const struct sample *sample);

void symbol_offsets_deinit(struct symbol_offsets *symbol_offsets);
