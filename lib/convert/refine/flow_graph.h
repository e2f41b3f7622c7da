// The basic blocks of one function's machine code, and the ways from one to another.
#pragma once

#include "binary/binary.h"
#include "convert/code/raw.h"

DEFINE_VECTOR(block_numbers, uint32_t);

struct flow_block {
    struct instructions code;
    struct block_numbers successors;
    struct block_numbers predecessors; // without those that close a loop
    uint32_t order;                    // above that of each of those predecessors
    uint64_t count;                    // for the caller to fill
};

DEFINE_VECTOR(flow_graph, struct flow_block); // by address

// A call does not end a block. `branches`, by source, show where indirect jumps lead.
struct flow_graph flow_graph_of(struct instructions function, const struct spans *branches);
void flow_graph_deinit(struct flow_graph *graph);
