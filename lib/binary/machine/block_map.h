// Where the compiler's own basic blocks lie, from the section that -fbasic-block-address-map adds.
#pragma once

#include "binary/binary.h"

struct mapped_block {
    uint64_t address, size;
    uint64_t function; // the address of its entry
    uint32_t number;   // in the compiler's order, in which a cold part follows the hot one
};

DEFINE_VECTOR(block_map, struct mapped_block);

// Lists the blocks of one function after another, each in order of number. Empty if there is no map.
MUST_USE struct error *binary_read_block_map(const struct binary *binary, struct block_map *map);
