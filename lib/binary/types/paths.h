// Names the parts of an object as its source does.
#pragma once

#include "binary/types/value.h"
#include "support/containers/buffer.h"

// Appends the path to a place, such as `[3].key`, or nothing for a scalar. `size`, that of the
// access, chooses among the members of a union. Members that the implementation reserves are left
// out, so a std::array reads as an array and a std::atomic as a scalar.
void type_put_path(struct types *types, struct typed_place place, uint64_t size,
                   struct buffer *path);
