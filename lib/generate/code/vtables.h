// Which vtables each instruction read, which tells the types behind a virtual call.
#pragma once

#include "generate/contexts/context_tree.h"

struct vtable_read {
    uint64_t ip;
    struct name vtable;
    uint64_t count;
};

DEFINE_VECTOR(vtable_reads, struct vtable_read);

// By instruction, with one entry for each vtable. The caller releases the vector.
struct vtable_reads vtable_reads_of(struct generator *generator);

// The probe of the call that the read leads straight to, or null.
const struct probe *vtable_read_probe(const struct generator *generator,
                                      const struct vtable_read *read);

// A data access has no call stack, so each read is shared among the contexts that could have made
// it, in proportion to how often they ran its line.
void share_vtable_reads(struct context_tree *tree);
