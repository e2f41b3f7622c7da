// What DWARF says about static storage: which unit owns it, and where the string literals are.
#pragma once

#include "binary/dwarf/debug_info.h"

struct variable {
    uint64_t address;
    const char *name; // as in the source; null for a literal
    uint64_t size;    // of a literal
    size_t unit;
    bool is_external;
    Dwarf_Die die;
};

struct variables {
    VECTOR_FIELDS(struct variable); // by address
    VECTOR(char *) unit_paths;
};

// Walks every unit, since a function's statics can be at any depth.
void variables_read(struct variables *variables, struct binary *binary);
void variables_deinit(struct variables *variables);

// The variable that `symbol`, at `address`, stands for, or null.
const struct variable *variables_find(const struct variables *variables, uint64_t address,
                                      const char *symbol);
