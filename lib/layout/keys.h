// The keys of a plan's entries. Private to this folder.
#pragma once

#include "layout/plan.h"
#include "profile/object_key.h"
#include "support/containers/names.h"
#include "support/guid.h"

static inline uint64_t key_of_object(struct text object_key) {
    return text_hash(object_key);
}

// LLVM's GUID, which is all that a profile with MD5 names has.
static inline uint64_t key_of_function(struct text symbol) {
    return guid_of(symbol_undecorated(symbol));
}

static inline uint64_t key_of_unit(struct text base_name) {
    return text_hash(base_name);
}

static inline uint64_t key_of_tables(uint64_t function_key) {
    return hash_u64(function_key);
}

static inline uint64_t key_of_line(uint64_t function_key, uint32_t line) {
    return hash_combine(function_key, line);
}

// A line's offset has 16 bits, so this is no line's key.
static inline uint64_t key_of_every_line(uint64_t function_key) {
    return key_of_line(function_key, UINT32_MAX);
}

// Orders any of the plan's entries, which all start with their key.
static inline int key_compare(const void *left, const void *right) {
    return COMPARE(((const struct bare_key *)left)->key, ((const struct bare_key *)right)->key);
}
