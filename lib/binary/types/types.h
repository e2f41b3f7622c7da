// A binary's types, as a graph that is read from DWARF as far as it is followed. Typedefs and
// qualifiers are seen through, and the copies of a struct in several units are one type.
//
// These use entries without taking their readers, so no other thread may read DWARF meanwhile.
#pragma once

#include "binary/dwarf/variables.h"
#include "support/containers/map.h"
#include "support/containers/names.h"

enum type_kind { TYPE_SCALAR, TYPE_POINTER, TYPE_ARRAY, TYPE_STRUCT, TYPE_UNION };

// The members of a base class, and of a member that has no name, count as the type's own.
struct member {
    const char *name;
    struct type *type;
    const char *declared; // the name of its type, typedefs and all
    uint64_t offset;
    uint64_t size;      // of a bit-field, the bytes that it reaches into
    uint32_t bit, bits; // of a bit-field: where it starts in its first byte, and its width
    uint32_t alignment;
    bool is_inherited;
    bool is_open_ended; // an array at the end, which its object is allocated to extend
};

struct base {
    struct type *type;
    uint64_t offset;
};

struct type {
    enum type_kind kind;
    const char *name;
    uint64_t size;        // 0 if it is not known
    struct type *element; // of an array
    bool is_indexed;      // the code was seen to step through an array of these

    // The rest is read by type_complete.
    bool is_complete;
    uint32_t alignment;
    struct type *target;           // of a pointer, or null
    VECTOR(struct member) members; // by offset
    VECTOR(struct base) bases;     // direct and indirect
    Dwarf_Die die;
};

DEFINE_MAP(type_index, uint64_t, struct type *, hash_u64, u64_equal);
DEFINE_MAP(definition_index, struct name, Dwarf_Die, name_hash, name_equal);

// All zero, but for the binary, is empty.
struct types {
    struct binary *binary;
    struct arena arena;
    struct names names;
    VECTOR(struct type *) all;
    struct type_index by_entry, by_identity;
    struct u64_map named_units, full_names; // by the address of an entry
    struct definition_index definitions;
    bool has_named_every_unit;
    unsigned depth;
};

void types_deinit(struct types *types);

// The type of a variable or a member, or what a function returns. Null for void.
struct type *type_of(struct types *types, Dwarf_Die *die);

// Null without a variable, or if its symbol holds only a piece of it.
struct type *type_of_variable(struct types *types, const struct variable *variable,
                              uint64_t symbol_size);

// Returns `type`, which may be null.
struct type *type_complete(struct types *types, struct type *type);

static inline bool type_has_members(const struct type *type) {
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

// `offset` counts from the start of the type that has the member.
static inline bool member_holds(const struct member *member, uint64_t offset) {
    return offset >= member->offset &&
           (offset - member->offset < member->size || member->is_open_ended);
}

// Private to this folder: names with their namespaces and classes, as C++ spells them.
const char *type_name_of(struct types *types, Dwarf_Die *die);
const char *type_declared_name(struct types *types, Dwarf_Die *owner);
bool type_find_definition(struct types *types, Dwarf_Die *die); // replaces a declaration
const char *types_keep(struct types *types, char *string);      // frees `string`

static inline bool die_reference(Dwarf_Die *die, unsigned name, Dwarf_Die *referred) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), referred);
}

static inline bool die_number(Dwarf_Die *die, unsigned name, Dwarf_Word *value) {
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), value) == 0;
}

static inline bool tag_has_members(unsigned tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static inline bool die_has_members(Dwarf_Die *die) {
    return tag_has_members(dwarf_tag(die));
}

enum { TYPE_MOST_DEPTH = 64 };
