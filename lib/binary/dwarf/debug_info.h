// Access to a binary's DWARF through libdw, whose handles are not thread-safe. A reader is a handle
// with a lock. There are as many as threads have needed at once, and they last as long as the
// binary does, as do the strings and entries that came from them.
//
//     SCOPED(dwarf_reader_releasep) struct dwarf_reader *reader = binary_dwarf_reader(binary);
//     for (struct dwarf_unit unit = {0}; dwarf_reader_next_unit(reader, &unit);) {
//         Dwarf_Die root = dwarf_reader_unit_root(reader, &unit);
//         ...
#pragma once

#include "binary/binary.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

struct dwarf_reader;

// A reader for the calling thread alone, until it is released. Without DWARF it yields no units.
struct dwarf_reader *binary_dwarf_reader(struct binary *binary);
void dwarf_reader_release(struct dwarf_reader *reader);
DEFINE_GUARD(struct dwarf_reader, dwarf_reader_release)

// Waits for a reader that was released, so as to use its entries again.
struct dwarf_reader *dwarf_reader_resume(struct dwarf_reader *reader);

struct dwarf_unit {
    Dwarf_Die die;  // in the binary: with split DWARF, a skeleton that has the ranges and lines
    Dwarf_Off next; // where the following unit starts
};

// Steps to the next compilation unit, or the first from all zero. Opens no split file.
bool dwarf_reader_next_unit(struct dwarf_reader *reader, struct dwarf_unit *unit);

// The unit whose `die` has this dwarf_dieoffset, which may have come from another reader.
bool dwarf_reader_unit_at(struct dwarf_reader *reader, Dwarf_Off offset, struct dwarf_unit *unit);

// The entry whose children describe the unit: from its .dwo file if it has one, else `unit->die`.
Dwarf_Die dwarf_reader_unit_root(struct dwarf_reader *reader, struct dwarf_unit *unit);

// The file that was compiled. The caller frees it.
char *unit_source_path(Dwarf_Die *skeleton, Dwarf_Die *root);

// `child` is each child of `parent` in turn.
#define DIE_FOR_EACH_CHILD(child, parent)                                                          \
    for (Dwarf_Die child##_, *child = dwarf_child(parent, &child##_) ? NULL : &child##_; child;    \
         child = dwarf_siblingof(child, child) ? NULL : child)

// Entries nested more deeply than this are not looked at.
enum { DIE_MOST_DEPTH = 1024 };

static inline bool die_has_code(Dwarf_Die *die) {
    return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

// The entry's linkage name, else its plain name, else null. Follows declarations and origins.
const char *die_linkage_name(Dwarf_Die *die);

// The bytes of a debug section, decompressed.
struct text binary_debug_section(struct binary *binary, const char *name);

// Empty if it is not known.
const char *die_declared_file(Dwarf_Die *die);
