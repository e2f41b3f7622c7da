// A treap whose priorities are hashes of the spans' starts.
#include "tally/spaces/span_tree.h"

#include "support/hash.h"

struct span_tree {
    struct span span;
    const struct span_tree *left, *right;
};

static const struct span_tree *node_new(struct arena *arena, const struct span_tree *left,
                                        struct span span, const struct span_tree *right) {
    struct span_tree *node = ARENA_NEW(arena, struct span_tree);
    *node = (struct span_tree){span, left, right};
    return node;
}

// All of `low` lies below all of `high`.
static const struct span_tree *join(struct arena *arena, const struct span_tree *low,
                                    const struct span_tree *high) {
    if (!low || !high)
        return low ? low : high;
    if (hash_u64(low->span.start) > hash_u64(high->span.start))
        return node_new(arena, low->left, low->span, join(arena, low->right, high));
    return node_new(arena, join(arena, low, high->left), high->span, high->right);
}

static const struct span_tree *spans_below(struct arena *arena, const struct span_tree *tree,
                                           uint64_t limit) {
    while (tree && tree->span.end > limit)
        tree = tree->left;
    if (!tree)
        return NULL;
    const struct span_tree *right = spans_below(arena, tree->right, limit);
    return right == tree->right ? tree : node_new(arena, tree->left, tree->span, right);
}

static const struct span_tree *spans_above(struct arena *arena, const struct span_tree *tree,
                                           uint64_t limit) {
    while (tree && tree->span.start < limit)
        tree = tree->right;
    if (!tree)
        return NULL;
    const struct span_tree *left = spans_above(arena, tree->left, limit);
    return left == tree->left ? tree : node_new(arena, left, tree->span, tree->right);
}

static const struct span_tree *leaf_new(struct arena *arena, struct span span) {
    return span.module && span.start < span.end ? node_new(arena, NULL, span, NULL) : NULL;
}

const struct span_tree *span_tree_put(struct arena *arena, const struct span_tree *tree,
                                      struct span span) {
    if (span.start >= span.end)
        return tree;
    struct span head = span_tree_find(tree, span.start), tail = span_tree_find(tree, span.end - 1);
    head.end = span.start;
    tail.start = span.end;
    const struct span_tree *middle = join(
        arena, leaf_new(arena, head), join(arena, leaf_new(arena, span), leaf_new(arena, tail)));
    return join(arena, spans_below(arena, tree, span.start),
                join(arena, middle, spans_above(arena, tree, span.end)));
}

struct span span_tree_find(const struct span_tree *tree, uint64_t address) {
    struct span gap = {.end = UINT64_MAX};
    while (tree) {
        if (address < tree->span.start) {
            gap.end = tree->span.start;
            tree = tree->left;
        } else if (address >= tree->span.end) {
            gap.start = tree->span.end;
            tree = tree->right;
        } else {
            return tree->span;
        }
    }
    return gap;
}
