// Interned strings. A name is a 32-bit id, so it is cheap to compare, hash and store. Ids depend
// on the order of arrival: sort output by text, never by id.
//
// All zero is an empty table, and the zero name is the empty string in every table. Any number of
// threads may read a table while none adds to it.
#pragma once

#include "support/containers/arena.h"
#include "support/containers/map.h"
#include "support/containers/vector.h"
#include "support/text/text.h"

struct name {
    uint32_t id;
};

static inline uint64_t text_hash(struct text text) {
    return hash_bytes(text.data, text.size);
}

static inline uint64_t name_hash(struct name name) {
    return hash_u64(name.id);
}

static inline bool name_equal(struct name a, struct name b) {
    return a.id == b.id;
}

DEFINE_MAP(name_index, struct text, struct name, text_hash, text_equal);

struct names {
    struct arena storage;
    VECTOR(const char *) strings; // by id, less one
    struct name_index index;
};

struct name names_intern_text(struct names *names, struct text text);
struct name names_intern(struct names *names, const char *string);

// The zero name if `text` was never interned.
struct name names_find(const struct names *names, struct text text);

// Valid for as long as the table is.
static inline const char *names_string(const struct names *names, struct name name) {
    return name.id ? names->strings.items[name.id - 1] : "";
}

// One more than the largest id, which sizes an array that is indexed by name.
static inline size_t names_limit(const struct names *names) {
    return names->strings.count + 1;
}

// Orders by text, as bytes.
int names_compare(const struct names *names, struct name a, struct name b);

void names_deinit(struct names *names);
