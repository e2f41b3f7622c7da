// What a second round counted in one function's machine code. The plugin's C++ includes this.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct __attribute__((packed)) block_heat {
    uint64_t size, count;
};

struct __attribute__((packed)) block_edge {
    uint32_t from, to; // may lie outside the blocks, if the profile is damaged
    uint64_t count;
};

struct block_counts {
    const struct block_heat *blocks; // in the compiler's order
    size_t block_count;
    const struct block_edge *edges; // which pass over blocks that have no code
    size_t edge_count;
};
