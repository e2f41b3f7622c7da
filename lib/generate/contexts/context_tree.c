#include "generate/contexts/context_tree.h"

#include "generate/contexts/frames.h"

void context_tree_deinit(struct context_tree *tree) {
    VECTOR_FOR_EACH (node, &tree->nodes)
        vector_deinit(&(*node)->children);
    VECTOR_FOR_EACH (record, &tree->records)
        samples_clear(&(*record)->samples);
    vector_deinit(&tree->root.children);
    vector_deinit(&tree->nodes);
    vector_deinit(&tree->records);
    vector_deinit(&tree->path);
    arena_deinit(&tree->arena);
}

uint64_t context_key(const struct context_tree *tree, struct location call, struct name function) {
    uint64_t place = (uint64_t)call.discriminator << 32 | call.line;
    return generator_guid(tree->generator, function) + 33 * place;
}

struct context_node *node_find(const struct context_node *parent, uint64_t key) {
    size_t i = node_position(parent, key);
    return i < parent->children.count && parent->children.items[i]->key == key
               ? parent->children.items[i]
               : NULL;
}

void node_attach(struct context_node *parent, struct context_node *child) {
    size_t i = node_position(parent, child->key);
    *VECTOR_INSERT(&parent->children, i) = child;
    child->parent = parent;
}

void node_detach(struct context_node *parent, uint64_t key) {
    if (!node_find(parent, key))
        return;
    for (size_t i = node_position(parent, key) + 1; i < parent->children.count; i++)
        parent->children.items[i - 1] = parent->children.items[i];
    parent->children.count--;
}

struct context_node *context_tree_child(struct context_tree *tree, struct context_node *parent,
                                        struct location call, struct name function) {
    uint64_t key = context_key(tree, call, function);
    struct context_node *child = node_find(parent, key);
    if (child)
        return child;
    child = ARENA_NEW(&tree->arena, struct context_node);
    *child = (struct context_node){.key = key, .function = function, .call = call};
    VECTOR_PUSH(&tree->nodes, child);
    node_attach(parent, child);
    return child;
}

struct context_node *context_tree_path(struct context_tree *tree, struct context context) {
    struct context_node *node = &tree->root;
    struct location call = {0};
    for (size_t i = 0; i < context.depth; i++) {
        struct name function = context.frames[i].function;
        const struct context_node *known = i < tree->path.count ? tree->path.items[i] : NULL;
        if (!known || !name_equal(known->function, function) ||
            location_compare(known->call, call)) {
            tree->path.count = i;
            VECTOR_PUSH(&tree->path, context_tree_child(tree, node, call, function));
        }
        node = tree->path.items[i];
        call = context.frames[i].call;
    }
    return node;
}

struct samples *context_tree_samples(struct context_tree *tree, struct context_node *node) {
    if (!node->record) {
        node->record = ARENA_NEW(&tree->arena, struct record);
        *node->record = (struct record){.samples.name = node->function, .node = node};
        VECTOR_PUSH(&tree->records, node->record);
    }
    return &node->record->samples;
}

struct node_list context_tree_levels(const struct context_tree *tree) {
    struct node_list nodes = {0};
    VECTOR_FOR_EACH (child, &tree->root.children)
        VECTOR_PUSH(&nodes, *child);
    for (size_t i = 0; i < nodes.count; i++) {
        const struct context_node *node = nodes.items[i];
        VECTOR_FOR_EACH (child, &node->children)
            VECTOR_PUSH(&nodes, *child);
    }
    return nodes;
}

struct function_records context_tree_records(const struct context_tree *tree) {
    struct function_records records = {0};
    SCOPED(vector_deinit) struct node_list nodes = context_tree_levels(tree);
    VECTOR_FOR_EACH (node, &nodes) {
        struct record_list *list = function_records_slot(&records, (*node)->function);
        if ((*node)->record)
            VECTOR_PUSH(list, (*node)->record);
    }
    return records;
}

void function_records_free(struct function_records *records) {
    MAP_FOR_EACH (entry, records)
        vector_deinit(&entry->value);
    function_records_deinit(records);
}

uint64_t node_entries(const struct context_node *node) {
    const struct samples *samples = &node->record->samples;
    if (samples->head)
        return samples->head;
    return max_u64(samples->lines.count ? samples->lines.items->count : 0, samples->total > 0);
}

uint64_t node_calls(const struct context_node *node) {
    const struct body_line *line = samples_find_line(&node->parent->record->samples, node->call);
    for (size_t i = 0; line && i < line->targets.count; i++)
        if (name_equal(line->targets.items[i].name, node->function))
            return max_u64(line->targets.items[i].count, node_entries(node));
    return node_entries(node);
}

static bool is_any(const struct profile_root *root, void *context) {
    (void)root, (void)context;
    return true;
}

void context_tree_take_roots(struct context_tree *tree) {
    struct profile *profile = tree->generator->profile;
    VECTOR_FOR_EACH (root, &profile->roots) {
        *context_tree_samples(tree, context_tree_path(tree, root->context)) = *root->samples;
        *root->samples = (struct samples){0};
    }
    profile_remove_roots(profile, is_any, NULL);
}

static void flatten_children(struct profile *profile, const struct context_node *parent,
                             struct frames *frames) {
    VECTOR_FOR_EACH (child, &parent->children) {
        struct context_node *node = *child;
        if (frames->count)
            VECTOR_LAST(frames)->call = node->call;
        VECTOR_PUSH(frames, (struct context_frame){.function = node->function});
        if (node->record) {
            *profile_context(profile, (struct context){frames->items, frames->count}) =
                node->record->samples;
            node->record->samples = (struct samples){0};
        }
        flatten_children(profile, node, frames);
        frames->count--;
    }
}

void context_tree_flatten(struct context_tree *tree) {
    SCOPED(vector_deinit) struct frames frames = {0};
    flatten_children(tree->generator->profile, &tree->root, &frames);
    tree->generator->profile->traits.full_contexts = true;
}
