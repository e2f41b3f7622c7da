#include "generate/contexts/code_sizes.h"

#include "generate/code/walk.h"

static struct context_node *add_frame(struct code_sizes *sizes, struct context_node *callee,
                                      struct location call, const char *function) {
    struct context_tree *tree = &sizes->callers;
    return context_tree_child(tree, callee ? callee : &tree->root, call,
                              generator_name(tree->generator, function));
}

static struct samples *size_of_scope(struct code_sizes *sizes, const struct source_scope *scope) {
    bool has_probes = binary_has_probes(sizes->callers.generator->binary);
    struct context_node *node = add_frame(sizes, NULL, (struct location){0}, scope->function);
    for (; scope->caller; scope = scope->caller) {
        struct location call = location_whole(scope->caller, scope->call);
        if (has_probes)
            call = (struct location){discriminator_probe(call.discriminator), 0};
        node = add_frame(sizes, node, call, scope->caller->function);
    }
    return context_tree_samples(&sizes->callers, node);
}

static void measure_piece(struct code_sizes *sizes, const struct function_range *piece,
                          struct scope_samples *known) {
    struct walk walk = walk_over(sizes->callers.generator->binary, piece->start, piece->end - 1);
    for (const struct instruction *instruction; (instruction = walk_next(&walk));) {
        const struct source_place *place = walk_place(&walk, instruction);
        if (!place)
            continue;
        struct samples **size = scope_samples_slot(known, (uintptr_t)place->scope);
        if (!*size)
            *size = size_of_scope(sizes, place->scope);
        (*size)->total += instruction->size;
    }
}

// A call that was optimised down to nothing still has its probes, and so a known size of 0.
static void note_probe_scope(struct code_sizes *sizes, const struct probe_scope *scope) {
    struct context_node *node = add_frame(sizes, NULL, (struct location){0}, scope->function);
    for (; scope->caller; scope = scope->caller)
        node = add_frame(sizes, node, (struct location){scope->call, 0}, scope->caller->function);
    context_tree_samples(&sizes->callers, node);
}

// Of the trees of a function that is in several pieces, llvm-profgen looks at the last.
static void note_probe_scopes(struct code_sizes *sizes) {
    struct generator *generator = sizes->callers.generator;
    SCOPED(u64_map_deinit) struct u64_map unseen = {0};
    VECTOR_FOR_EACH (function, &generator->sampled)
        *u64_map_slot(&unseen, generator_name(generator, (*function)->name).id) = true;
    const struct probe_scope *const *scopes = generator->probes.scopes.items;
    for (size_t end = generator->probes.scopes.count, start = end; start-- > 0;) {
        if (scopes[start]->caller)
            continue;
        uint64_t *is_unseen =
            u64_map_slot(&unseen, generator_name(generator, scopes[start]->function).id);
        for (size_t i = start; *is_unseen && i < end; i++)
            if (scopes[i]->probe_count)
                note_probe_scope(sizes, scopes[i]);
        *is_unseen = false;
        end = start;
    }
}

void code_sizes_measure(struct code_sizes *sizes) {
    SCOPED(scope_samples_deinit) struct scope_samples known = {0};
    VECTOR_FOR_EACH (function, &sizes->callers.generator->sampled)
        VECTOR_FOR_EACH (piece, &(*function)->pieces)
            measure_piece(sizes, piece, &known);
    note_probe_scopes(sizes);
}

void code_sizes_deinit(struct code_sizes *sizes) {
    context_tree_deinit(&sizes->callers);
}

uint32_t code_size_of(const struct code_sizes *sizes, const struct context_node *node) {
    const struct context_node *match = &sizes->callers.root;
    const struct record *size = NULL;
    for (struct location call = {0}; node->parent; call = node->call, node = node->parent) {
        const struct context_node *longer =
            node_find(match, context_key(&sizes->callers, call, node->function));
        if (!longer)
            break;
        match = longer;
        size = match->record ? match->record : size;
    }
    // The function exists only inside other callers, and any of those copies will do.
    while (!size && match->children.count) {
        match = match->children.items[0];
        size = match->record;
    }
    return size ? (uint32_t)size->samples.total : 0;
}
