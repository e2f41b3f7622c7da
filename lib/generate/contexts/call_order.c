// Tarjan's algorithm finds the groups of functions that call each other, callees first. Inside a
// group, the hottest calls that form no cycle decide. Every tie is broken as in LLVM.
#include "generate/contexts/call_order.h"

struct call {
    struct vertex *caller, *callee;
    uint64_t count;
    size_t rank;    // breaks ties between counts
    bool is_chosen; // for the spanning tree of its group
};

struct vertex {
    struct name function;
    struct call *calls; // by the callee's name
    size_t call_count;

    size_t visit, lowest; // 0 until visited
    size_t followed;      // calls
    size_t group;         // 0 until it has one

    struct vertex *leader; // of those that chosen calls have joined
    size_t waiting;        // for chosen callers
    bool is_listed;
};

DEFINE_VECTOR(vertex_list, struct vertex *);

struct graph {
    struct vertex *vertices; // by the rank of their names
    VECTOR(struct call) calls;
    bool sorts_groups;
    size_t visits, groups;
    struct vertex_list open; // visited, but in no group yet
    struct name_list callees_first;
};

static int call_compare(const void *left, const void *right) {
    const struct call *a = left, *b = right;
    return a->caller != b->caller ? COMPARE(a->caller, b->caller) : COMPARE(a->callee, b->callee);
}

static void read_calls(struct graph *graph, const struct context_tree *tree, const uint32_t *ranks,
                       uint64_t cold) {
    SCOPED(u64_map_deinit) struct u64_map counts = {0};
    SCOPED(vector_deinit) struct node_list nodes = context_tree_levels(tree);
    VECTOR_FOR_EACH (entry, &nodes) {
        const struct context_node *node = *entry;
        uint32_t callee = ranks[node->function.id];
        graph->vertices[callee].function = node->function;
        if (node->parent == &tree->root)
            continue;
        uint64_t *count =
            u64_map_slot(&counts, (uint64_t)ranks[node->parent->function.id] << 32 | callee);
        if (node->record && node->parent->record)
            *count = saturating_add(*count, node_calls(node));
    }
    MAP_FOR_EACH (entry, &counts)
        if (!cold || entry->value > cold)
            VECTOR_PUSH(&graph->calls,
                        (struct call){.caller = &graph->vertices[entry->key >> 32],
                                      .callee = &graph->vertices[(uint32_t)entry->key],
                                      .count = entry->value});
    VECTOR_SORT(&graph->calls, call_compare);
    VECTOR_FOR_EACH (call, &graph->calls)
        if (!call->caller->call_count++)
            call->caller->calls = call;
}

static struct vertex *leader_of(struct vertex *vertex) {
    while (vertex->leader) {
        if (vertex->leader->leader)
            vertex->leader = vertex->leader->leader;
        vertex = vertex->leader;
    }
    return vertex;
}

static int hotter_first(const void *left, const void *right) {
    const struct call *a = *(struct call *const *)left, *b = *(struct call *const *)right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->rank, b->rank);
}

// Kruskal's algorithm chooses the calls, and the members are then listed along them.
static void sort_group(struct vertex_list *members) {
    SCOPED(vector_deinit) VECTOR(struct call *) calls = {0};
    VECTOR_FOR_EACH (member, members) {
        for (size_t i = 0; i < (*member)->call_count; i++) {
            struct call *call = &(*member)->calls[i];
            call->rank = calls.count;
            if (call->callee->group == call->caller->group)
                VECTOR_PUSH(&calls, call);
        }
    }
    VECTOR_SORT(&calls, hotter_first);
    VECTOR_FOR_EACH (call, &calls) {
        struct vertex *caller = leader_of((*call)->caller), *callee = leader_of((*call)->callee);
        if (caller == callee)
            continue;
        callee->leader = caller;
        (*call)->is_chosen = true;
        (*call)->callee->waiting++;
    }
    SCOPED(vector_deinit) struct vertex_list queue = {0};
    VECTOR_FOR_EACH (call, &calls) {
        if (!(*call)->caller->waiting && !(*call)->caller->is_listed)
            VECTOR_PUSH(&queue, (*call)->caller);
        (*call)->caller->is_listed = true;
    }
    for (size_t next = 0; next < queue.count; next++) {
        struct vertex *vertex = queue.items[next];
        members->items[members->count - 1 - next] = vertex;
        for (size_t i = 0; i < vertex->call_count; i++)
            if (vertex->calls[i].is_chosen && !--vertex->calls[i].callee->waiting)
                VECTOR_PUSH(&queue, vertex->calls[i].callee);
    }
}

static void close_group(struct graph *graph, const struct vertex *first) {
    SCOPED(vector_deinit) struct vertex_list members = {0};
    graph->groups++;
    while (!first->group) {
        struct vertex *member = graph->open.items[--graph->open.count];
        member->group = graph->groups;
        VECTOR_PUSH(&members, member);
    }
    if (graph->sorts_groups && members.count > 1)
        sort_group(&members);
    VECTOR_FOR_EACH (member, &members)
        VECTOR_PUSH(&graph->callees_first, (*member)->function);
}

static void search_from(struct graph *graph, struct vertex *start) {
    SCOPED(vector_deinit) struct vertex_list path = {0};
    VECTOR_PUSH(&path, start);
    while (path.count) {
        struct vertex *vertex = *VECTOR_LAST(&path);
        if (!vertex->visit) {
            vertex->visit = vertex->lowest = ++graph->visits;
            VECTOR_PUSH(&graph->open, vertex);
        }
        if (vertex->followed == vertex->call_count) {
            if (vertex->lowest == vertex->visit)
                close_group(graph, vertex);
            path.count--;
            continue;
        }
        struct vertex *callee = vertex->calls[vertex->followed].callee;
        if (!callee->visit) {
            VECTOR_PUSH(&path, callee);
            continue;
        }
        if (!callee->group)
            vertex->lowest = min_u64(vertex->lowest, callee->lowest);
        vertex->followed++;
    }
}

struct name_list callers_first(const struct context_tree *tree, uint64_t cold) {
    const struct generator *generator = tree->generator;
    SCOPED(profile_order_deinit) struct profile_order order = profile_order_of(generator->profile);
    size_t count = names_limit(&generator->profile->names);
    struct graph graph = {.vertices = xcalloc(count, sizeof(struct vertex)),
                          .sorts_groups = generator->options->preinliner.sort_recursion};
    read_calls(&graph, tree, order.ranks, cold);
    for (size_t i = 0; i < count; i++)
        if (graph.vertices[i].function.id && !graph.vertices[i].visit)
            search_from(&graph, &graph.vertices[i]);
    struct name_list functions = {0};
    for (size_t i = graph.callees_first.count; i-- > 0;)
        VECTOR_PUSH(&functions, graph.callees_first.items[i]);
    free(graph.vertices);
    vector_deinit(&graph.calls);
    vector_deinit(&graph.open);
    vector_deinit(&graph.callees_first);
    return functions;
}
