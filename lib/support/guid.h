// LLVM's GUID: the number by which profiles and pseudo-probes know a function or a vtable.
#pragma once

#include "support/hash.h"
#include "support/text/text.h"

static inline uint64_t guid_of(struct text name) {
    return hash_md5(name.data, name.size);
}
