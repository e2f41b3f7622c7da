// A binary's defined symbols: from its own symbol table, else its debug file's, else the dynamic one.
#pragma once

#include "binary/binary.h"

struct symbol {
    uint64_t address, size;
    const char *name;
    const char *file; // the source's base name, for a local symbol that has one; else null
    uint32_t rank;    // rises through the file's table
    uint8_t type;     // STT_*
    uint8_t binding;  // STB_*
    bool in_code;     // in an executable section
    bool is_hidden;   // global in its object file, even if the linker then made it local
};

DEFINE_VECTOR(symbols, struct symbol);

// By address, then by name. Leaves out file and thread-local symbols, and as a rule sections.
const struct symbols *binary_symbols(struct binary *binary);

// The symbols whose addresses are in [start, end).
struct symbols binary_symbols_within(struct binary *binary, uint64_t start, uint64_t end);

// The data symbol whose bytes include `address`, or null. Of aliases, the first.
const struct symbol *binary_data_symbol_at(struct binary *binary, uint64_t address);

// False if only dynamic symbols are left.
bool binary_has_symbol_table(struct binary *binary);
