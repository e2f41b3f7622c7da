// Calling contexts as a tree: the root's children are the functions with no known caller.
//
// Children are ordered by the same hash as in LLVM, because the order of a walk decides between
// equals when contexts are merged, and so reaches the output.
#pragma once

#include "generate/code/generator.h"

struct context_node {
    uint64_t key;
    struct name function;
    struct location call; // in the parent's function
    struct context_node *parent;
    VECTOR(struct context_node *) children; // by key
    struct record *record;                  // or null
};

// Samples, which keep their identity as they move from node to node.
struct record {
    struct samples samples;
    struct context_node *node;
    bool is_inlined, is_merged; // by the pre-inliner
};

DEFINE_VECTOR(node_list, struct context_node *);
DEFINE_VECTOR(record_list, struct record *);
DEFINE_MAP(function_records, struct name, struct record_list, name_hash, name_equal);

// Needs only `generator` to be set.
struct context_tree {
    struct generator *generator;
    struct context_node root;
    struct node_list nodes; // all that were ever made
    struct record_list records;
    struct node_list path; // the last one found, since the next one mostly starts alike
    struct arena arena;
};

void context_tree_deinit(struct context_tree *tree);

uint64_t context_key(const struct context_tree *tree, struct location call, struct name function);

// The index of the first child whose key is not below `key`.
static inline size_t node_position(const struct context_node *parent, uint64_t key) {
    return VECTOR_BISECT(child, &parent->children, (*child)->key < key);
}

// Null if there is none.
struct context_node *node_find(const struct context_node *parent, uint64_t key);

void node_attach(struct context_node *parent, struct context_node *child);
void node_detach(struct context_node *parent, uint64_t key);

// These find a node or its samples, or add empty ones. No path is asked for once nodes have moved.
struct context_node *context_tree_child(struct context_tree *tree, struct context_node *parent,
                                        struct location call, struct name function);
struct context_node *context_tree_path(struct context_tree *tree, struct context context);
struct samples *context_tree_samples(struct context_tree *tree, struct context_node *node);

// The nodes under the root, level by level. The caller releases the list.
struct node_list context_tree_levels(const struct context_tree *tree);

// The records of each function, in that same order.
struct function_records context_tree_records(const struct context_tree *tree);
void function_records_free(struct function_records *records);

// How often `node` was entered: its head count, or else that of its first line.
uint64_t node_entries(const struct context_node *node);

// The same, or the number of calls that its parent has to it if that is larger.
uint64_t node_calls(const struct context_node *node);

// Moves the roots of the generator's profile into the tree.
void context_tree_take_roots(struct context_tree *tree);

// Moves the samples into the generator's profile, each under its full context.
void context_tree_flatten(struct context_tree *tree);

// Moves the samples into the generator's profile, each callee inside its caller.
void context_tree_nest(struct context_tree *tree);

// Fill the tree from a raw profile.
void generate_line_contexts(struct context_tree *tree, const struct raw_profile *raw);
void generate_probe_contexts(struct context_tree *tree, const struct raw_profile *raw);
