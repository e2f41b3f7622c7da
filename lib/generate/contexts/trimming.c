#include "generate/contexts/trimming.h"

#include "generate/code/records.h"

struct thresholds thresholds_of(const struct summary *summary, const struct code_options *options) {
    return (struct thresholds){
        .hot = options->hot_count >= 0 ? (uint64_t)options->hot_count
                                       : summary_threshold(summary, options->hot_cutoff),
        .cold = options->cold_count >= 0 ? (uint64_t)options->cold_count
                                         : summary_threshold(summary, options->cold_cutoff),
        .hottest = summary_threshold(summary, SUMMARY_SCALE / 10),
    };
}

static bool is_below(const struct profile_root *root, void *least) {
    return root->samples->total < *(const uint64_t *)least;
}

void trim_functions(struct profile *profile, uint64_t least) {
    profile_remove_roots(profile, is_below, &least);
}

// The node of `tree` for the last `depth` frames of `node`, which may be in another tree.
static struct context_node *last_frames(struct context_tree *tree, const struct context_node *node,
                                        uint64_t depth) {
    if (depth <= 1 || !node->parent->parent)
        return context_tree_child(tree, &tree->root, (struct location){0}, node->function);
    return context_tree_child(tree, last_frames(tree, node->parent, depth - 1), node->call,
                              node->function);
}

void trim_contexts(struct context_tree *tree, uint64_t least) {
    const struct code_options *options = tree->generator->options;
    struct profile *profile = tree->generator->profile;
    bool merges = options->contexts.merge_cold;
    if (!merges && !options->trim_cold)
        return;
    bool keeps_inlined = options->preinliner.enabled && !merges;
    SCOPED(context_tree_deinit) struct context_tree cold = {.generator = tree->generator};
    SCOPED(vector_deinit) struct node_list nodes = context_tree_levels(tree);
    VECTOR_FOR_EACH (entry, &nodes) {
        struct context_node *node = *entry;
        if (!node->record || node->record->samples.total >= least ||
            (keeps_inlined && node->parent != &tree->root))
            continue;
        if (merges) {
            struct context_node *short_node =
                last_frames(&cold, node, options->contexts.cold_depth);
            samples_absorb(profile, context_tree_samples(&cold, short_node),
                           &node->record->samples);
        }
        node->record = NULL;
    }
    VECTOR_FOR_EACH (record, &cold.records) {
        struct context_node *node = last_frames(tree, (*record)->node, UINT64_MAX);
        if (node->record || !options->trim_cold || (*record)->samples.total >= least)
            samples_absorb(profile, context_tree_samples(tree, node), &(*record)->samples);
    }
}

static bool is_initializer(const struct names *names, const struct samples *samples) {
    struct text name = text_from(names_string(names, samples->name));
    return text_starts_with(name, "__cxx_global_var_init") || text_starts_with(name, "__tls_init");
}

static bool is_initializer_root(const struct profile_root *root, void *names) {
    return is_initializer(names, root->samples);
}

static void trim_inlined_initializers(const struct names *names, struct samples *samples) {
    size_t kept = 0;
    VECTOR_FOR_EACH (inlinee, &samples->inlinees) {
        if (is_initializer(names, inlinee->samples)) {
            samples_clear(inlinee->samples);
            continue;
        }
        trim_inlined_initializers(names, inlinee->samples);
        samples->inlinees.items[kept++] = *inlinee;
    }
    samples->inlinees.count = kept;
}

void trim_initializers(struct profile *profile) {
    profile_remove_roots(profile, is_initializer_root, &profile->names);
    VECTOR_FOR_EACH (root, &profile->roots)
        trim_inlined_initializers(&profile->names, root->samples);
}
