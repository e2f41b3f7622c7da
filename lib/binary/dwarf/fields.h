// Names the parts of a variable from its DWARF type.
#pragma once

#include "binary/dwarf/variables.h"
#include "support/containers/buffer.h"

// Appends the path to the byte at `offset`, such as `[3].key`, or nothing for a scalar. `size`,
// that of the access, chooses among the members of a union. Members that the implementation
// reserves are left out, so a std::array reads as an array and a std::atomic as a scalar.
//
// Fails if the type is larger than `object_size`: then the symbol holds only a piece of it.
bool variable_put_field(const struct variables *variables, const struct variable *variable,
                        uint64_t object_size, uint64_t offset, uint64_t size, struct buffer *path);
