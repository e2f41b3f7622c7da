// Finds which type and field each instruction of a function accesses.
//
// DWARF gives the types of the variables, but most pointers are in no variable: in `a->b->c` only
// `a` is. So types are carried forward along the function's flow graph, through moves, arithmetic,
// loads of fields, spills and calls, until nothing changes. x86-64 only.
#pragma once

#include "binary/objects.h"
#include "binary/types/value.h"

struct typed_access {
    struct value address;
    uint16_t size;
};

DEFINE_MAP(typed_accesses, uint64_t, struct typed_access, hash_u64, u64_equal);

// Borrows the objects. All else starts as zero.
struct pointers {
    struct types types;
    const struct data_objects *objects;
    struct u64_map followed;        // functions, by address
    struct typed_accesses accesses; // by instruction
};

void pointers_deinit(struct pointers *pointers);

// Does the work for the function that holds `ip`, once. What one function shows of a type helps with
// the others, so follow them all, in order of address, before asking of any.
void pointers_follow(struct pointers *pointers, uint64_t ip);

struct typed_place pointers_place_of(struct pointers *pointers, uint64_t ip);

// A pointer to the static data at a link-time address.
struct value pointers_to_static(struct pointers *pointers, uint64_t address);
