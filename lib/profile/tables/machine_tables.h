// Tables of machine code. They hold only for the very build that was recorded.
#pragma once

#include "profile/tables/table.h"

#define MACHINE_TABLES(X)                                                                          \
    X(ranges, span_row) X(branches, span_row) X(blocks, block_row) X(edges, edge_row)

// Code that ran straight through, or a taken branch, by link-time address. A branch from another
// binary comes from address 1.
struct span_row {
    struct name build_id;
    uint64_t from, to;
    uint64_t count;
};

// From a second round: each block of a function that ran, numbered in the compiler's order.
struct block_row {
    struct name function;
    struct name unit; // the base name of the source file that it was compiled in
    uint32_t block;
    uint32_t size;
    uint64_t count;
};

struct edge_row {
    struct name function, unit;
    uint32_t from, to;
    uint64_t count;
};
