#include "report/call_tree.h"

#include "execution/stack_tree.h"

// Call stacks can be as deep as a file is long, so only inlining is walked by recursion.
struct draft_node {
    struct tree_node node;
    size_t parent; // always a lower index. Node 0 stands above the roots
    size_t first_child, next_sibling;
};

struct draft {
    const struct profile *profile;
    struct stack_tree stacks;        // of the ids of names
    VECTOR(struct draft_node) nodes; // by the number of the stack
};

static void draft_deinit(struct draft *draft) {
    vector_deinit(&draft->nodes);
    stack_tree_deinit(&draft->stacks);
}

static size_t draft_add(struct draft *draft, size_t parent, struct name function, uint64_t self) {
    size_t index = stack_tree_push(&draft->stacks, parent, function.id);
    if (index == draft->nodes.count) {
        uint32_t depth = parent ? draft->nodes.items[parent].node.depth + 1 : 0;
        VECTOR_PUSH(&draft->nodes,
                    (struct draft_node){{.function = function, .depth = depth}, .parent = parent});
    }
    struct tree_node *node = &draft->nodes.items[index].node;
    node->total = node->self = saturating_add(node->self, self);
    return index;
}

uint64_t samples_self(const struct samples *samples) {
    uint64_t self = samples->total;
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        self -= min_u64(self, inlinee->samples->total);
    return self;
}

static void add_samples(struct draft *draft, size_t parent, const struct samples *samples,
                        bool is_inlined) {
    size_t index = draft_add(draft, parent, samples->name, samples_self(samples));
    draft->nodes.items[index].node.is_inlined |= is_inlined;
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        add_samples(draft, index, inlinee->samples, true);
}

static void add_roots(struct draft *draft) {
    VECTOR_FOR_EACH (root, &draft->profile->roots) {
        size_t parent = 0;
        for (size_t i = 0; i + 1 < root->context.depth; i++)
            parent = draft_add(draft, parent, root->context.frames[i].function, 0);
        add_samples(draft, parent, root->samples, false);
    }
}

static int compare_parents(const void *left, const void *right) {
    const struct frame_row *a = left, *b = right;
    return COMPARE(a->parent, b->parent);
}

// Each id is visited once, so the cycle that a damaged table might hold is harmless.
static void add_frames(struct draft *draft) {
    SCOPED(vector_deinit) VECTOR(struct frame_row) frames = {0};
    TABLE_FOR_EACH (frame, &draft->profile->tables, frames)
        VECTOR_PUSH(&frames, *frame);
    VECTOR_SORT(&frames, compare_parents);

    SCOPED(u64_map_deinit) struct u64_map node_of_id = {0};
    SCOPED(vector_deinit) VECTOR(uint64_t) pending = {0};
    *u64_map_slot(&node_of_id, 0) = 0;
    VECTOR_PUSH(&pending, 0);
    while (pending.count) {
        uint64_t id = pending.items[--pending.count], parent = *u64_map_find(&node_of_id, id);
        size_t i = VECTOR_BISECT(frame, &frames, frame->parent < id);
        for (; i < frames.count && frames.items[i].parent == id; i++) {
            const struct frame_row *frame = &frames.items[i];
            size_t index = draft_add(draft, parent, frame->function, frame->self);
            if (u64_map_find(&node_of_id, frame->id))
                continue;
            *u64_map_slot(&node_of_id, frame->id) = index;
            VECTOR_PUSH(&pending, frame->id);
        }
    }
}

static int compare_coldest_first(const void *left, const void *right, void *context) {
    const struct draft *draft = context;
    const struct tree_node *a = &draft->nodes.items[*(const size_t *)left].node;
    const struct tree_node *b = &draft->nodes.items[*(const size_t *)right].node;
    return a->total != b->total ? COMPARE(a->total, b->total)
                                : names_compare(&draft->profile->names, b->function, a->function);
}

static void sum_and_link(struct draft *draft) {
    struct draft_node *nodes = draft->nodes.items;
    SCOPED(vector_deinit) VECTOR(size_t) order = {0};
    for (size_t i = draft->nodes.count - 1; i; i--) {
        struct tree_node *parent = &nodes[nodes[i].parent].node;
        count_add(&parent->total, nodes[i].node.total);
        if (nodes[i].node.total)
            VECTOR_PUSH(&order, i);
    }
    VECTOR_SORT_WITH(&order, compare_coldest_first, draft);
    VECTOR_FOR_EACH (index, &order) {
        struct draft_node *parent = &nodes[nodes[*index].parent];
        nodes[*index].next_sibling = parent->first_child;
        parent->first_child = *index;
    }
}

static size_t next_in_preorder(const struct draft_node *nodes, size_t index) {
    if (nodes[index].first_child)
        return nodes[index].first_child;
    while (index && !nodes[index].next_sibling)
        index = nodes[index].parent;
    return nodes[index].next_sibling;
}

struct call_tree call_tree_of(const struct profile *profile) {
    SCOPED(draft_deinit) struct draft draft = {.profile = profile};
    struct call_tree tree = {0};
    VECTOR_PUSH(&draft.nodes, (struct draft_node){0});
    if (TABLE_COUNT(&profile->tables, frames)) {
        tree.basis = "call stacks";
        add_frames(&draft);
    } else {
        tree.basis = profile->traits.full_contexts ? "calling contexts" : "inlining";
        add_roots(&draft);
    }
    sum_and_link(&draft);
    tree.total = draft.nodes.items[0].node.total;
    for (size_t i = 0; (i = next_in_preorder(draft.nodes.items, i));)
        VECTOR_PUSH(&tree.nodes, draft.nodes.items[i].node);
    return tree;
}

void call_tree_deinit(struct call_tree *tree) {
    vector_deinit(&tree->nodes);
}
