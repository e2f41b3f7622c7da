#include "convert/refine/flow_graph.h"

// From one instruction to another, by their places in the function.
struct jump {
    size_t from, to;
};

DEFINE_VECTOR(jumps, struct jump);

static void add_jump(struct jumps *jumps, struct instructions function, size_t from,
                     uint64_t target) {
    size_t to = VECTOR_BISECT(other, &function, other->address < target);
    if (to < function.count && function.items[to].address == target)
        VECTOR_PUSH(jumps, (struct jump){from, to});
}

static struct jumps find_jumps(struct instructions function, const struct spans *branches) {
    struct jumps jumps = {0};
    for (size_t i = 0; i < function.count; i++) {
        const struct instruction *jump = &function.items[i];
        if (jump->flow == FLOW_JUMP || jump->flow == FLOW_CONDITIONAL_JUMP)
            add_jump(&jumps, function, i, jump->target);
        if (jump->flow != FLOW_INDIRECT_JUMP)
            continue;
        for (size_t seen = VECTOR_BISECT(branch, branches, branch->from < jump->address);
             seen < branches->count && branches->items[seen].from == jump->address; seen++)
            add_jump(&jumps, function, i, branches->items[seen].to);
    }
    return jumps;
}

static bool ends_block(const struct instruction *instruction) {
    return instruction->flow != FLOW_NEXT && !instruction_is_call(instruction);
}

static void cut_into_blocks(struct flow_graph *graph, struct instructions function,
                            const struct jumps *jumps) {
    SCOPED(freep) bool *is_target = xcalloc(function.count, sizeof(*is_target));
    SCOPED(freep) uint32_t *block_of = xcalloc(function.count, sizeof(*block_of));
    VECTOR_FOR_EACH (jump, jumps)
        is_target[jump->to] = true;
    for (size_t i = 0; i < function.count; i++) {
        const struct instruction *instruction = &function.items[i];
        if (!i || is_target[i] || ends_block(instruction - 1)) {
            if (i &&
                (!ends_block(instruction - 1) || instruction[-1].flow == FLOW_CONDITIONAL_JUMP))
                VECTOR_PUSH(&VECTOR_LAST(graph)->successors, graph->count);
            VECTOR_PUSH(graph, (struct flow_block){.code = {instruction, 0}});
        }
        VECTOR_LAST(graph)->code.count++;
        block_of[i] = graph->count - 1;
    }
    VECTOR_FOR_EACH (jump, jumps)
        VECTOR_PUSH(&graph->items[block_of[jump->from]].successors, block_of[jump->to]);
}

// Reverse post-order, in which only an edge that closes a loop leads backward.
static void order_blocks(struct flow_graph *graph) {
    SCOPED(freep) uint32_t *visits = xcalloc(graph->count, sizeof(*visits));
    SCOPED(vector_deinit) struct block_numbers path = {0};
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
            } else if (!visits[block->successors.items[next]]) {
                VECTOR_PUSH(&path, block->successors.items[next]);
            }
        }
    }
}

struct flow_graph flow_graph_of(struct instructions function, const struct spans *branches) {
    struct flow_graph graph = {0};
    SCOPED(vector_deinit) struct jumps jumps = find_jumps(function, branches);
    cut_into_blocks(&graph, function, &jumps);
    order_blocks(&graph);
    VECTOR_FOR_EACH (block, &graph)
        VECTOR_FOR_EACH (next, &block->successors)
            if (graph.items[*next].order > block->order)
                VECTOR_PUSH(&graph.items[*next].predecessors, block - graph.items);
    return graph;
}

void flow_graph_deinit(struct flow_graph *graph) {
    VECTOR_FOR_EACH (block, graph) {
        vector_deinit(&block->successors);
        vector_deinit(&block->predecessors);
    }
    vector_deinit(graph);
}
