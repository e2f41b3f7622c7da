// Walks the entries below one entry, in the order of the file.
//
// Nearly all of a unit's entries are only stepped over. libdw takes a lock for each, and reads it
// once more for every level above it. This asks libdw once for each abbreviation instead.
//
//     for (struct entry_walk walk = entry_walk_below(root, &abbreviations); entry_walk_next(&walk);)
//         walk.enters = walk.tag == DW_TAG_namespace;
#pragma once

#include "binary/dwarf/debug_info.h"
#include "support/io/cursor.h"

// Some attributes of known size, and then one whose form has to be read.
struct stride {
    uint32_t fixed_size, form;
};

struct abbreviation {
    uint32_t tag; // 0 until it is known
    bool has_children, has_code;
    uint32_t first_stride; // the last has form 0
    uint32_t sibling_at;   // the position of DW_AT_sibling plus 1, or 0 where that is not fixed
};

// What is known of one unit. All zero is empty.
struct abbreviations {
    Dwarf_CU *unit;
    struct text bytes;
    uint8_t address_size, offset_size, reference_size;
    VECTOR(struct abbreviation) by_code;
    VECTOR(struct stride) strides;
};

void abbreviations_deinit(struct abbreviations *abbreviations);

struct entry_walk {
    Dwarf_Die die;
    unsigned tag;
    unsigned depth; // 1 for a child of the root
    bool has_code;
    bool enters; // set it to visit this entry's children next

    struct abbreviations *abbreviations;
    struct cursor rest;
    bool has_children;
    size_t sibling; // its position, or 0
};

struct entry_walk entry_walk_below(Dwarf_Die *root, struct abbreviations *abbreviations);

// False at the end, or at an entry that is damaged.
bool entry_walk_next(struct entry_walk *walk);
