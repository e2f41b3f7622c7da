// Infers the counts of blocks and edges from ranges and branches.
//
// A branch stack lists only the branches that were taken. What lies between two of them is a range,
// which ran straight through, past every conditional jump in it:
//
//     A:  test; jz C      ranges:    A..A 5 times, A..C 7 times, C..C 5 times
//     B:  inc             branches:  A->C 5 times
//     C:  dec; jnz ...
//
// So a block ran as often as the ranges over it add up to: 12, 7 and 12 times. An edge that is jumped
// along has the count of its branch. An edge that is fallen along has no record of its own, but each
// range over the top of a block either started there or fell into it. That leaves 7 for B->C.
#include "execution/flow_graph.h"

#include "binary/machine/blocks.h"

static void cut_into_blocks(struct flow_graph *graph, struct instructions function,
                            const struct spans *branches) {
    SCOPED(freep) bool *starts = find_block_starts(function);
    VECTOR_FOR_EACH (jump, &function) {
        if (jump->flow != FLOW_INDIRECT_JUMP)
            continue;
        struct spans taken = spans_from(branches, jump->address);
        VECTOR_FOR_EACH (branch, &taken)
            starts[instruction_index(function, branch->to)] = true;
    }
    for (size_t i = 0; i < function.count; i++) {
        if (starts[i])
            VECTOR_PUSH(graph, (struct flow_block){.code = {&function.items[i], 0}});
        VECTOR_LAST(graph)->code.count++;
    }
}

// A range may end inside a block, so the block's count is that of its busiest instruction.
// Returns the count of the first.
static uint64_t count_block(struct flow_block *block, const struct spans *coverage,
                            size_t *next_run) {
    uint64_t first = 0;
    VECTOR_FOR_EACH (instruction, &block->code) {
        while (*next_run < coverage->count && coverage->items[*next_run].to < instruction->address)
            ++*next_run;
        if (*next_run < coverage->count && coverage->items[*next_run].from <= instruction->address)
            block->count = max_u64(block->count, coverage->items[*next_run].count);
        first = instruction == block->code.items ? block->count : first;
    }
    return first;
}

// A range that covers an instruction either starts there, or fell through from the one before.
static void add_fall_through(struct flow_graph *graph, uint32_t to, uint64_t count,
                             const struct spans *ranges) {
    assert(to > 0);
    struct flow_block *from = &graph->items[to - 1];
    const struct instruction *last = VECTOR_LAST(&from->code);
    if (instruction_ends_block(last) && last->flow != FLOW_CONDITIONAL_JUMP)
        return;
    struct spans starting = spans_from(ranges, graph->items[to].code.items->address);
    VECTOR_FOR_EACH (range, &starting)
        count -= min_u64(range->count, count);
    VECTOR_PUSH(&from->successors, (struct flow_edge){to, count});
}

static void add_jump(struct flow_graph *graph, struct flow_block *from, uint64_t target,
                     uint64_t count) {
    size_t to = VECTOR_BISECT(block, graph, block->code.items->address < target);
    if (to < graph->count && graph->items[to].code.items->address == target)
        VECTOR_PUSH(&from->successors, (struct flow_edge){to, count});
}

static void add_jumps(struct flow_graph *graph, struct flow_block *from,
                      const struct spans *branches) {
    const struct instruction *jump = VECTOR_LAST(&from->code);
    struct spans taken = spans_from(branches, jump->address);
    uint64_t count = 0;
    VECTOR_FOR_EACH (branch, &taken)
        if (jump->flow == FLOW_INDIRECT_JUMP)
            add_jump(graph, from, branch->to, branch->count);
        else if (branch->to == jump->target)
            count = branch->count;
    if (jump->flow == FLOW_JUMP || jump->flow == FLOW_CONDITIONAL_JUMP)
        add_jump(graph, from, jump->target, count);
}

// Reverse post-order, in which only an edge that closes a loop leads backward.
static void order_blocks(struct flow_graph *graph) {
    SCOPED(freep) uint32_t *visits = xcalloc(graph->count, sizeof(*visits));
    SCOPED(vector_deinit) VECTOR(uint32_t) path = {0};
    uint32_t order = graph->count;
    for (uint32_t root = 0; root < graph->count; root++) {
        if (!visits[root])
            VECTOR_PUSH(&path, root);
        while (path.count) {
            struct flow_block *block = &graph->items[*VECTOR_LAST(&path)];
            uint32_t next = visits[*VECTOR_LAST(&path)]++;
            if (next == block->successors.count) {
                block->order = --order;
                path.count--;
            } else if (!visits[block->successors.items[next].to]) {
                VECTOR_PUSH(&path, block->successors.items[next].to);
            }
        }
    }
    assert(!order);
}

static struct flow_graph flow_graph_of(const struct execution *execution,
                                       struct instructions function, const struct spans *coverage) {
    struct flow_graph graph = {0};
    cut_into_blocks(&graph, function, &execution->branches);
    size_t next_run = VECTOR_BISECT(run, coverage, run->to < function.items->address);
    for (uint32_t i = 0; i < graph.count; i++) {
        uint64_t entries = count_block(&graph.items[i], coverage, &next_run);
        if (i)
            add_fall_through(&graph, i, entries, &execution->ranges);
    }
    VECTOR_FOR_EACH (block, &graph)
        add_jumps(&graph, block, &execution->branches);
    order_blocks(&graph);
    VECTOR_FOR_EACH (block, &graph)
        VECTOR_FOR_EACH (edge, &block->successors)
            if (graph.items[edge->to].order > block->order)
                VECTOR_PUSH(&graph.items[edge->to].predecessors, block - graph.items);
    return graph;
}

static void flow_graph_deinit(struct flow_graph *graph) {
    VECTOR_FOR_EACH (block, graph) {
        vector_deinit(&block->successors);
        vector_deinit(&block->predecessors);
    }
    vector_deinit(graph);
}

void execution_visit_flow_graphs(const struct execution *execution,
                                 void (*visit)(void *context, const struct flow_graph *graph),
                                 void *context) {
    SCOPED(vector_deinit) struct spans coverage = {0};
    coverage_of(&execution->ranges, &coverage);
    uint64_t done = 0;
    VECTOR_FOR_EACH (run, &coverage) {
        if (run->from < done)
            continue;
        struct instructions function = binary_instructions_around(execution->binary, run->from);
        if (!function.count)
            continue;
        done = VECTOR_LAST(&function)->address + 1;
        SCOPED(flow_graph_deinit) struct flow_graph graph =
            flow_graph_of(execution, function, &coverage);
        visit(context, &graph);
    }
}
