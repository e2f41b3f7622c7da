// Finds where in a trace its thread held a lock. Private to this folder.
#pragma once

#include "binary/imports.h"
#include "execution/traces.h"

struct critical_section {
    size_t first, end; // accesses
    uint64_t lock;     // its address
    bool is_shared;    // with other readers, so it guards no write
};

DEFINE_VECTOR(critical_sections, struct critical_section);

// Sections of one lock do not overlap.
struct critical_sections critical_sections_of(struct binary *binary, const struct imports *imports,
                                              struct traced_accesses accesses);
