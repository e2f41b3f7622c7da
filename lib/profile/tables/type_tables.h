// Tables of accesses by type and field, wherever the object lies. A type is known by its name and size.
#pragma once

#include "profile/tables/table.h"

#define TYPE_TABLES(X)                                                                             \
    X(types, type_row) X(fields, field_row) X(visits, visit_row) X(typing, typing_row)

enum type_form { FORM_SCALAR, FORM_STRUCT, FORM_UNION };

struct type_row {
    struct name type;
    uint64_t type_size;
    uint32_t form; // enum type_form
    uint32_t alignment;
    uint64_t accesses, reads, writes;
    uint64_t on_heap; // of the accesses
};

// Every field of a type that was accessed. One access may count for several.
struct field_row {
    struct name type;
    uint64_t type_size;
    uint64_t offset;
    uint32_t bit; // where a bit-field starts in its first byte
    struct name name;
    struct name declared; // its type
    uint64_t size;
    uint32_t bits; // 0 unless it is a bit-field
    uint32_t alignment;
    uint32_t is_fixed; // no new order can move it: it is inherited, or the object extends it
    uint64_t reads, writes;
};

// The fields of one object that a thread used within a few hundred instructions.
struct visit_row {
    struct name type;
    uint64_t type_size;
    uint32_t start;      // of the object, within its cache line
    struct name offsets; // in decimal, rising, with spaces between
    uint64_t count;
};

// How many of the accesses that the binary's own code made have a known type.
struct typing_row {
    uint32_t region; // enum region
    uint64_t accesses, typed, in_fields;
};
