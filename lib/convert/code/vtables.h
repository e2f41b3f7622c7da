// Which vtables each instruction read, which tells the types behind a virtual call.
#pragma once

#include "convert/code/generator.h"

struct vtable_read {
    uint64_t ip;
    struct name vtable;
    uint64_t count;
};

DEFINE_VECTOR(vtable_reads, struct vtable_read);

// By instruction, with one entry for each vtable. The caller releases the vector.
struct vtable_reads vtable_reads_of(struct generator *generator);
