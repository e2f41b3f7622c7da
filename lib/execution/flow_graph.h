// The basic blocks of one function, the edges between them, and how often each ran.
#pragma once

#include "execution/execution.h"

struct flow_edge {
    uint32_t to;
    uint64_t count; // 0 unless the input has branches: timer samples count only blocks
};

struct flow_block {
    struct instructions code;
    uint64_t count;
    VECTOR(struct flow_edge) successors;
    VECTOR(uint32_t) predecessors; // without those that close a loop
    uint32_t order;                // above that of each of those predecessors
};

DEFINE_VECTOR(flow_graph, struct flow_block); // by address

// Calls `visit` with the graph of each function that ran, in order of address. An indirect jump has
// only the edges that it was seen to take.
void execution_visit_flow_graphs(const struct execution *execution,
                                 void (*visit)(void *context, const struct flow_graph *graph),
                                 void *context);
