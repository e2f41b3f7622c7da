// A profile keyed by source lines, with a record for each calling context.
#include "generate/code/records.h"
#include "generate/code/walk.h"
#include "generate/contexts/context_tree.h"

// Unlike a flat profile's, these totals count instructions.
static void count_run(struct generator *generator, struct samples *samples,
                      const struct span *run) {
    const struct source_place *counted = NULL;
    struct walk walk = walk_over(generator->binary, run->from, run->to);
    for (const struct instruction *instruction; (instruction = walk_next(&walk));) {
        const struct source_place *place = walk_place(&walk, instruction);
        if (!place)
            continue;
        if (place != counted)
            generator_raise_line(generator, samples, place, run->count);
        counted = place;
        count_add(&samples->total,
                  saturating_multiply(run->count, 1 + walk_splits(&walk, instruction)));
    }
}

// llvm-profgen files the head count under the call's whole discriminator, not under its base.
static void count_branch(struct context_tree *tree, struct context_node *node,
                         const struct span *branch) {
    struct generator *generator = tree->generator;
    struct name callee = generator_callee(generator, branch->to);
    if (!callee.id)
        return;
    struct location call = {0};
    const struct source_place *place =
        node->record ? generator_place(generator, branch->from) : NULL;
    if (place) {
        samples_add_call(&node->record->samples,
                         generator_location(generator, place->scope, place->at), callee,
                         branch->count);
        call = location_whole(place->scope, place->at);
    }
    count_add(&context_tree_samples(tree, context_tree_child(tree, node, call, callee))->head,
              branch->count);
}

// No branch enters an inlined call, so its first line stands for the number of calls.
static void infer_calls(struct context_tree *tree, struct context_node *node) {
    VECTOR_FOR_EACH (child, &node->children)
        infer_calls(tree, *child);
    if (!node->record || node->record->samples.head || node->parent == &tree->root)
        return;
    uint64_t calls = max_u64(node_entries(node), !node->record->samples.lines.count);
    struct samples *caller = context_tree_samples(tree, node->parent);
    samples_add_call(caller, node->call, node->function, calls);
    samples_add_count(caller, node->call, calls);
}

void generate_line_contexts(struct context_tree *tree, const struct raw_profile *raw) {
    SCOPED(vector_deinit) struct spans runs = {0};
    VECTOR_FOR_EACH (group, &raw->groups) {
        struct context_node *node = context_tree_path(tree, group->context);
        if (node != &tree->root) {
            struct samples *samples = context_tree_samples(tree, node);
            samples->attributes |= group->was_inlined ? SAMPLES_WAS_INLINED : 0;
            coverage_of(&group->ranges, &runs);
            VECTOR_FOR_EACH (run, &runs)
                if (run->count)
                    count_run(tree->generator, samples, run);
        }
        VECTOR_FOR_EACH (branch, &group->branches)
            count_branch(tree, node, branch);
    }
    infer_calls(tree, &tree->root);
    VECTOR_FOR_EACH (record, &tree->records) {
        if (tree->generator->options->totals_from_lines)
            samples_total_lines(&(*record)->samples);
        samples_cover_calls(&(*record)->samples);
    }
}
