// The functions that a binary calls in other binaries, by the slot that holds each one's address.
#pragma once

#include "binary/binary.h"
#include "support/containers/map.h"

DEFINE_MAP(imports, uint64_t, const char *, hash_u64, u64_equal);

// Empty unless the binary has 64 bits. Borrows the names from it.
struct imports binary_imports(const struct binary *binary);

static inline const char *imports_name(const struct imports *imports, uint64_t slot) {
    const char **name = imports_find(imports, slot);
    return name ? *name : "";
}
