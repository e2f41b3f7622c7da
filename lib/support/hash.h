// Hashes for tables and for identities. Profiles store some of them, so the values must not change.
#pragma once

#include "support/base.h"

static inline uint64_t hash_u64(uint64_t value) {
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93U;
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93U;
    return value ^ value >> 32;
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
    return hash_u64(hash * 0x9e3779b97f4a7c15U + value);
}

// XXH3, 64 bits.
uint64_t hash_bytes(const void *bytes, size_t size);

// The first eight bytes of the MD5 digest, little-endian.
uint64_t hash_md5(const void *bytes, size_t size);
