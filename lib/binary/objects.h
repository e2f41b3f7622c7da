// The data objects of a binary, by address.
//
// Symbols give the variables their extent, and DWARF says which are static and in which unit. Bytes
// with no symbol belong to a string literal, or else to what is left of their section.
#pragma once

#include "binary/dwarf/variables.h"
#include "support/access.h"

struct data_object {
    uint64_t address, size;
    enum region region;
    const char *symbol;  // null for a literal and for the rest of a section
    const char *unit;    // the source of a static: its path, or without DWARF its base name
    struct text literal; // all of its bytes
    const char *section; // for the rest of a section; empty between sections
};

// Borrows its binary.
struct data_objects {
    VECTOR(struct data_object) named; // by address; they do not overlap
    VECTOR(struct data_object) literals;
    struct variables variables;
    struct binary *binary;
    uint64_t relro_start, relro_size;
};

void data_objects_read(struct data_objects *objects, struct binary *binary);
void data_objects_deinit(struct data_objects *objects);

// The index in `named` of the object that holds `address`, if there is one.
bool data_objects_find_named(const struct data_objects *objects, uint64_t address, size_t *index);

// The literal, or the rest of a section, that holds an address with no symbol.
struct data_object data_objects_unnamed_at(const struct data_objects *objects, uint64_t address);
