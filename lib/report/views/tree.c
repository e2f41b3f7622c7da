// The top-down tree, as a flat list in which each node is followed by its callees.
#include "report/call_tree.h"
#include "report/views/views.h"

// A node is no hotter than its caller, which comes first, so the hottest nodes form a tree too.
static int compare_nodes(const void *left, const void *right, void *context) {
    const struct tree_node *nodes = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return nodes[a].total != nodes[b].total ? COMPARE(nodes[b].total, nodes[a].total)
                                            : COMPARE(a, b);
}

static bool *choose_hottest(const struct call_tree *tree, size_t count) {
    SCOPED(vector_deinit) VECTOR(size_t) order = {0};
    for (size_t i = 0; i < tree->nodes.count; i++)
        VECTOR_PUSH(&order, i);
    VECTOR_SORT_WITH(&order, compare_nodes, tree->nodes.items);
    bool *is_chosen = xcalloc(order.count, sizeof(bool));
    for (size_t i = 0; i < count && i < order.count; i++)
        is_chosen[order.items[i]] = true;
    return is_chosen;
}

void view_tree(struct subject *subject) {
    SCOPED(call_tree_deinit) struct call_tree tree = call_tree_of(subject->profile);
    SCOPED(freep) bool *is_chosen = choose_hottest(&tree, subject_rows(subject, tree.nodes.count));
    json_object *view = json_set_object(subject->facts, "tree");
    json_set_string(view, "basis", tree.basis);
    json_set_count(view, "total", tree.total);
    json_set_count(subject->totals, "nodes", tree.nodes.count);
    json_object *list = json_set_list(view, "nodes");
    VECTOR_FOR_EACH (node, &tree.nodes) {
        if (!is_chosen[node - tree.nodes.items])
            continue;
        json_object *row = json_append_object(list);
        set_symbol(row, subject_string(subject, node->function));
        json_set_count(row, "depth", node->depth);
        json_set_count(row, "total", node->total);
        json_set_count(row, "self", node->self);
        if (node->is_inlined)
            json_set_flag(row, "inlined", true);
    }
}
