#include "generate/contexts/tail_calls.h"

// A branch, and a function that it was seen to reach.
struct edge {
    const struct function *caller; // null for an ordinary call
    uint64_t address;
    const struct function *callee;
};

DEFINE_VECTOR(edges, struct edge);

struct route_key {
    const struct function *from, *to;
};

struct route {
    bool is_known;
    bool is_open;         // the search is inside it, so to come back is a cycle
    unsigned count;       // of ways: 0, 1, or more
    size_t first, length; // of the only one, in `steps`
};

DEFINE_BYTES_MAP(route_cache, struct route_key, struct route);

struct tail_calls {
    uint64_t most_depth;
    struct edges edges; // by caller, address and callee; no two alike
    struct route_cache routes;
    struct addresses steps;
};

// Functions are compared by their code, so that no order depends on where they were allocated.
static uint64_t rank_of(const struct function *function) {
    return function ? function->pieces.items->start : 0;
}

static int edge_compare(const void *left, const void *right) {
    const struct edge *a = left, *b = right;
    if (a->caller != b->caller)
        return COMPARE(rank_of(a->caller), rank_of(b->caller));
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : COMPARE(rank_of(a->callee), rank_of(b->callee));
}

static bool is_tail_call(struct binary *binary, const struct instruction *from, uint64_t to) {
    if (from->flow == FLOW_JUMP) {
        const struct function *target = binary_function_at(binary, from->target);
        if (!target || target == binary_function_at(binary, from->address))
            return false;
    } else if (from->flow != FLOW_INDIRECT_JUMP) {
        return false;
    }
    return binary_piece_at(binary, from->address).start != binary_piece_at(binary, to).start;
}

static void add_edge(struct tail_calls *graph, struct binary *binary, struct branch branch) {
    const struct instruction *from = binary_instruction_at(binary, branch.from);
    if (!from || !(instruction_is_call(from) || is_tail_call(binary, from, branch.to)))
        return;
    const struct function *caller = binary_function_at(binary, branch.from);
    const struct function *callee = binary_function_at(binary, branch.to);
    if (caller && callee)
        VECTOR_PUSH(&graph->edges,
                    (struct edge){instruction_is_call(from) ? NULL : caller, branch.from, callee});
}

struct tail_calls *tail_calls_new(struct generator *generator, const struct raw_profile *raw) {
    struct tail_calls *graph = xcalloc(1, sizeof(*graph));
    graph->most_depth = min_u64(generator->options->contexts.most_tail_calls, PROFILE_MOST_DEPTH);
    SCOPED(branch_counts_deinit) struct branch_counts seen = {0};
    VECTOR_FOR_EACH (group, &raw->groups)
        VECTOR_FOR_EACH (branch, &group->branches)
            branch_counts_slot(&seen, (struct branch){branch->from, branch->to});
    MAP_FOR_EACH (entry, &seen)
        add_edge(graph, generator->binary, entry->key);
    VECTOR_SORT(&graph->edges, edge_compare);
    size_t kept = 0;
    VECTOR_FOR_EACH (edge, &graph->edges)
        if (!kept || edge_compare(&graph->edges.items[kept - 1], edge))
            graph->edges.items[kept++] = *edge;
    graph->edges.count = kept;
    return graph;
}

void tail_calls_free(struct tail_calls *graph) {
    if (!graph)
        return;
    vector_deinit(&graph->edges);
    route_cache_deinit(&graph->routes);
    vector_deinit(&graph->steps);
    free(graph);
}

// A view of the edges of `caller` from `first` to `last`.
static struct edges edges_within(const struct tail_calls *graph, const struct function *caller,
                                 uint64_t first, uint64_t last) {
    const struct edges *all = &graph->edges;
    struct edge lowest = {caller, first, NULL};
    size_t start = VECTOR_BISECT(edge, all, edge_compare(edge, &lowest) < 0), end = start;
    while (end < all->count && all->items[end].caller == caller && all->items[end].address <= last)
        end++;
    return start < end ? (struct edges){.items = all->items + start, .count = end - start}
                       : (struct edges){0};
}

static unsigned find_route(struct tail_calls *graph, struct route_key key, uint64_t depth,
                           struct addresses *path);

// Counts the ways to `to` that start with one of `edges`. Appends the way if there is just one.
static unsigned follow_edges(struct tail_calls *graph, struct edges edges,
                             const struct function *to, uint64_t depth, struct addresses *path) {
    size_t start = path->count;
    unsigned count = 0;
    for (size_t i = 0; i < edges.count && count < 2; i++) {
        size_t before = path->count;
        if (edges.items[i].caller)
            VECTOR_PUSH(path, edges.items[i].address);
        unsigned ways =
            find_route(graph, (struct route_key){edges.items[i].callee, to}, depth, path);
        path->count = ways ? path->count : before;
        count += ways;
    }
    path->count = count == 1 ? path->count : start;
    return count;
}

static unsigned find_route(struct tail_calls *graph, struct route_key key, uint64_t depth,
                           struct addresses *path) {
    if (key.from == key.to)
        return 1;
    struct route *route = route_cache_slot(&graph->routes, key);
    if (route->is_known) {
        for (size_t i = 0; i < route->length; i++)
            VECTOR_PUSH(path, graph->steps.items[route->first + i]);
        return route->count;
    }
    if (route->is_open || depth == graph->most_depth)
        return 0;
    route->is_open = true;
    size_t start = path->count;
    unsigned count =
        follow_edges(graph, edges_within(graph, key.from, 0, UINT64_MAX), key.to, depth + 1, path);
    *route_cache_slot(&graph->routes, key) = (struct route){.is_known = true,
                                                            .count = count,
                                                            .first = graph->steps.count,
                                                            .length = path->count - start};
    for (size_t i = start; i < path->count; i++)
        VECTOR_PUSH(&graph->steps, path->items[i]);
    return count;
}

void tail_calls_between(struct tail_calls *graph, uint64_t call, const struct function *callee,
                        struct addresses *path) {
    struct edges edges = edges_within(graph, NULL, call, call);
    VECTOR_FOR_EACH (edge, &edges)
        if (edge->callee == callee)
            return;
    if (callee)
        follow_edges(graph, edges, callee, 0, path);
}
