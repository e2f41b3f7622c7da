// What is known of the contents of a register: it is `offset` plus some multiple of `stride`,
// counted from zero, from the start of an object, or from the function's frame.
//
// The stride is what makes `items[i].key` work. An unknown index has stride 1, and multiplying it by
// the size of an element gives it that size as its stride. Whatever the index is, the sum then
// lands on the same field.
#pragma once

#include "binary/types/types.h"

enum value_kind {
    VALUE_NUMBER,
    VALUE_FRAME,
    VALUE_POINTER,
    VALUE_MIXED, // paths meet with pointers to different types
};

struct value {
    struct type *type; // that a pointer points into
    int32_t offset;
    uint32_t stride : 30, kind : 2;
};

static const struct value value_unknown = {.stride = 1};

struct value value_constant(int64_t number);
struct value value_pointer_to(struct type *type, int64_t offset); // unknown if the type is
struct value value_add(struct value a, struct value b);
struct value value_multiply(struct value value, int64_t factor);

// What holds where two paths meet.
struct value value_join(struct value a, struct value b);

// What holds when DWARF says `declared` of a register that was followed to be `followed`.
struct value value_declare(struct types *types, struct value followed, struct value declared);

static inline bool value_equal(struct value a, struct value b) {
    return a.type == b.type && a.offset == b.offset && a.stride == b.stride && a.kind == b.kind;
}

// The place of an access. A struct in an array is an object of its own, and one that is a plain
// member is part of its owner. In an array of scalars, the offset is that of some element.
struct typed_place {
    struct type *type; // null if it is not known
    uint64_t offset;
    bool is_exact; // the object starts `offset` bytes before the access
};

struct typed_place value_place(struct types *types, struct value address, uint64_t size);

// What a load of a whole register from `place` gives.
struct value value_loaded_from(struct types *types, struct typed_place place);

// Whether an access is to `member`. Of a union's members, those that have a part of just its size
// and place are preferred. Bit-fields that share the bytes cannot be told apart.
bool place_touches(struct typed_place place, uint64_t size, const struct member *member);
