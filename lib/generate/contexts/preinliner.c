#include "generate/contexts/preinliner.h"

#include "generate/code/records.h"
#include "generate/contexts/call_order.h"
#include "generate/contexts/code_sizes.h"

struct candidate {
    struct record *record;
    uint64_t calls;
    uint64_t guid;
    uint32_t size;
};

DEFINE_VECTOR(candidates, struct candidate);

struct preinliner {
    struct context_tree *tree;
    const struct preinliner_options *options;
    struct thresholds thresholds;
    struct code_sizes sizes;
    struct function_records records;
    struct candidates queue; // a heap
};

// Code that vanished costs nothing, so it goes first. Then hot before cold, and small before large.
static bool is_less_urgent(const struct candidate *a, const struct candidate *b) {
    if (!a->size != !b->size)
        return !b->size;
    if (a->calls != b->calls)
        return a->calls < b->calls;
    return a->size != b->size ? a->size > b->size : a->guid < b->guid;
}

static void queue_fill_hole(struct candidates *queue, size_t hole, struct candidate candidate) {
    for (; hole && is_less_urgent(&queue->items[(hole - 1) / 2], &candidate); hole = (hole - 1) / 2)
        queue->items[hole] = queue->items[(hole - 1) / 2];
    queue->items[hole] = candidate;
}

// The hole sinks to the bottom before it is filled, so equals leave in the order that LLVM's do.
static struct candidate queue_pop(struct candidates *queue) {
    struct candidate top = queue->items[0], last = queue->items[--queue->count];
    size_t hole = 0;
    for (size_t child = 1; child < queue->count; hole = child, child = 2 * hole + 1) {
        if (child + 1 < queue->count &&
            !is_less_urgent(&queue->items[child + 1], &queue->items[child]))
            child++;
        queue->items[hole] = queue->items[child];
    }
    queue_fill_hole(queue, hole, last);
    return top;
}

static uint32_t size_of(const struct preinliner *preinliner, const struct context_node *node) {
    return preinliner->options->use_code_sizes ? code_size_of(&preinliner->sizes, node)
                                               : node->record->samples.lines.count;
}

static void queue_callees(struct preinliner *preinliner, const struct context_node *caller) {
    VECTOR_FOR_EACH (child, &caller->children) {
        const struct context_node *node = *child;
        if (!node->record)
            continue;
        struct candidate candidate = {node->record, node_calls(node),
                                      generator_guid(preinliner->tree->generator, node->function),
                                      size_of(preinliner, node)};
        VECTOR_PUSH(&preinliner->queue, candidate);
        queue_fill_hole(&preinliner->queue, preinliner->queue.count - 1, candidate);
    }
}

// The limit on size rises with the calls, from the cold count to the hottest.
// It wraps at 32 bits, as LLVM's does.
static bool is_worth_inlining(const struct preinliner *preinliner,
                              const struct candidate *candidate) {
    const struct preinliner_options *options = preinliner->options;
    bool was_inlined = candidate->record->samples.attributes & SAMPLES_WAS_INLINED;
    if (options->replay)
        return was_inlined;
    if (candidate->calls <= preinliner->thresholds.cold)
        return candidate->size < (uint32_t)options->cold_threshold;
    double cold = (double)preinliner->thresholds.cold;
    double above = (double)candidate->calls - cold;
    double span = (double)preinliner->thresholds.hottest - cold;
    double heat = span >= 0 && above >= span ? 1 : above / span;
    uint32_t most = (uint32_t)(int64_t)((double)options->hot_threshold * heat * 100 +
                                        (double)options->cold_threshold + 1);
    return candidate->size < (was_inlined ? most * (uint32_t)options->replay_bonus : most);
}

static void merge_records(struct context_tree *tree, struct context_node *into,
                          struct context_node *from) {
    struct record *record = from->record;
    if (record && into->record) {
        samples_absorb(tree->generator->profile, &into->record->samples, &record->samples);
        into->record->samples.attributes |= record->samples.attributes & SAMPLES_SHOULD_BE_INLINED;
        record->is_merged = true;
    } else if (record) {
        into->record = record;
        record->node = into;
        from->record = NULL;
    }
}

// Gives `parent` the subtree at `node`, under `key`. Under recursion the destination can lie inside
// that very subtree, so its children are looked up afresh at each step.
static struct context_node *graft(struct context_tree *tree, struct context_node *parent,
                                  uint64_t key, struct context_node *node) {
    struct context_node *twin = node_find(parent, key);
    if (!twin) {
        node->key = key;
        node_attach(parent, node);
        return node;
    }
    if (twin == node)
        return node;
    merge_records(tree, twin, node);
    for (size_t i = 0; i < node->children.count;) {
        uint64_t child_key = node->children.items[i]->key;
        graft(tree, twin, child_key, node->children.items[i]);
        i = VECTOR_BISECT(child, &node->children, (*child)->key <= child_key);
    }
    node->children.count = 0;
    return twin;
}

// Merges the contexts of `function` that no caller took, with their callees, into its base.
static struct context_node *gather_base(struct preinliner *preinliner, struct name function) {
    struct context_tree *tree = preinliner->tree;
    uint64_t key = context_key(tree, (struct location){0}, function);
    struct context_node *base = node_find(&tree->root, key);
    const struct record_list *records = function_records_slot(&preinliner->records, function);
    VECTOR_FOR_EACH (record, records) {
        struct context_node *node = (*record)->node, *parent = node->parent;
        if ((*record)->is_inlined || (*record)->is_merged || node == base)
            continue;
        uint64_t old_key = node->key;
        if (!base)
            node_detach(parent, old_key);
        base = graft(tree, &tree->root, key, node);
        if (base == node)
            node->call = (struct location){0};
        else
            node_detach(parent, old_key);
    }
    return base;
}

static void preinline_function(struct preinliner *preinliner, struct name function) {
    const struct preinliner_options *options = preinliner->options;
    const struct context_node *base = gather_base(preinliner, function);
    if (!base || !base->record)
        return;
    uint32_t size = size_of(preinliner, base), grown = size * (uint32_t)options->growth;
    uint64_t limit =
        max_u64(min_u64(grown, (uint32_t)options->most_limit), (uint32_t)options->least_limit);
    preinliner->queue.count = 0;
    queue_callees(preinliner, base);
    while (preinliner->queue.count && size < limit) {
        struct candidate candidate = queue_pop(&preinliner->queue);
        if (!is_worth_inlining(preinliner, &candidate))
            continue;
        candidate.record->is_inlined = true;
        candidate.record->samples.attributes |= SAMPLES_SHOULD_BE_INLINED;
        size += candidate.size;
        queue_callees(preinliner, candidate.record->node);
    }
}

void preinline(struct context_tree *tree, struct thresholds thresholds) {
    struct generator *generator = tree->generator;
    struct preinliner preinliner = {
        .tree = tree,
        .options = &generator->options->preinliner,
        .thresholds = thresholds,
        .sizes.callers.generator = generator,
        .records = context_tree_records(tree),
    };
    if (preinliner.options->use_code_sizes)
        code_sizes_measure(&preinliner.sizes);
    SCOPED(vector_deinit) struct name_list functions = callers_first(tree, thresholds.cold);
    VECTOR_FOR_EACH (function, &functions)
        preinline_function(&preinliner, *function);
    VECTOR_FOR_EACH (node, &tree->nodes)
        if ((*node)->parent != &tree->root && (*node)->record && !(*node)->record->is_inlined)
            (*node)->record = NULL;
    generator->profile->traits.preinlined = true;
    code_sizes_deinit(&preinliner.sizes);
    function_records_free(&preinliner.records);
    vector_deinit(&preinliner.queue);
}
