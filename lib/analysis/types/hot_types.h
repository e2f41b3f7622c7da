// The types that were accessed, each with its fields, and how much of all accesses they cover.
#pragma once

#include "profile/profile.h"

struct hot_type {
    const struct type_row *row;
    VECTOR(const struct field_row *) fields; // by offset
    VECTOR(const struct visit_row *) visits;
};

struct hot_types {
    VECTOR_FIELDS(struct hot_type);  // hottest first
    struct typing_row own, own_heap; // the accesses of the binary's own code
    uint64_t accesses, typed;        // those of libraries too
    struct arena arena;
};

// Points into `profile`.
struct hot_types hot_types_of(const struct profile *profile);
void hot_types_deinit(struct hot_types *types);
