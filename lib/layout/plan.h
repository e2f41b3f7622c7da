// Every decision about layout, made once for the whole program. The plugin sees one source file at
// a time, and only looks up what to do.
//
// Entries are found by the hash of a key, hold no pointers and need no alignment, so that a profile
// can store its plan and each compilation can use it where it lies. All zero is an empty plan.
#pragma once

#include "analysis/sharing/sharing.h"
#include "layout/blocks.h"
#include "support/machine.h"

struct __attribute__((packed)) hot_object {
    uint64_t key;
    uint64_t reads, writes;
    uint32_t rank; // from 1: its place in memory
    // Only objects of one group may share a cache line. The rank of its first member, or 0 for none.
    uint32_t group;
    uint32_t sharing;         // enum sharing
    uint32_t follows_partner; // it has this rank for being used with the object before it
};

struct __attribute__((packed)) function_heat {
    uint64_t key;
    uint64_t samples;
};

// One vtable that a virtual call was seen to read.
struct __attribute__((packed)) vtable_use {
    uint64_t key; // of the function and the line
    uint64_t discriminator;
    uint64_t vtable; // LLVM's GUID
    uint64_t count;
};

// An entry of LLVM's profile summary.
struct __attribute__((packed)) count_threshold {
    uint64_t cutoff, least_count, lines;
};

// Where one function's entries lie in `blocks` and `edges`.
struct __attribute__((packed)) function_blocks {
    uint64_t key, unit;
    uint32_t first_block, block_count, first_edge, edge_count;
};

struct __attribute__((packed)) bare_key {
    uint64_t key;
};

// Each vector that has keys is sorted by them.
struct plan {
    VECTOR(struct hot_object) hot;
    VECTOR(struct bare_key) cold;  // never touched, in a profile large enough to say so
    VECTOR(struct bare_key) quiet; // never touched, in one that is not
    VECTOR(struct function_heat) functions;
    VECTOR(struct bare_key) reached; // the functions with samples, of their own or inlined
    VECTOR(struct vtable_use) vtable_uses;
    VECTOR(struct count_threshold) thresholds; // by cutoff, as instrumentation would find them
    VECTOR(struct function_blocks) layouts;
    VECTOR(struct block_heat) blocks;
    VECTOR(struct block_edge) edges;
};

// clang-format off
#define PLAN_VECTORS(X) \
    X(hot) X(cold) X(quiet) X(functions) X(reached) X(vtable_uses) X(thresholds) X(layouts) \
    X(blocks) X(edges)
// clang-format on

void plan_build(struct plan *plan, const struct profile *profile);
void plan_blocks(struct plan *plan, const struct profile *profile); // one step of that
void plan_deinit(struct plan *plan);

// Tells the code counts of one profile from those of another.
static inline uint64_t plan_stamp(const struct plan *plan) {
    return hash_bytes(plan->functions.items, plan->functions.count * sizeof(struct function_heat));
}

enum heat { HEAT_UNKNOWN, HEAT_QUIET, HEAT_COLD, HEAT_HOT };

struct verdict {
    enum heat heat;
    const struct hot_object *hot; // for HEAT_HOT
};

// `unit` is the absolute path of the source file that defines `symbol`.
struct verdict plan_for_symbol(const struct plan *plan, const char *unit, struct text symbol,
                               bool is_static);
struct verdict plan_for_literal(const struct plan *plan, struct text bytes);

// For the nameless constants that `function` reads, such as a switch's lookup table.
struct verdict plan_for_tables_of(const struct plan *plan, struct text function);

uint64_t plan_function_samples(const struct plan *plan, struct text function);

bool plan_function_was_reached(const struct plan *plan, struct text function);

// False if no second round saw `function` run, as compiled in the file whose base name is `unit`.
bool plan_block_counts(const struct plan *plan, struct text function, struct text unit,
                       struct block_counts *counts);

DEFINE_VECTOR(vtable_uses, struct vtable_use);

// Appends the vtables of a virtual call, most used first.
void plan_vtables_at(const struct plan *plan, struct text function, struct location at,
                     struct vtable_uses *uses);

// The same for all of a function's calls together, which still holds when its lines have moved.
void plan_vtables_in(const struct plan *plan, struct text function, struct vtable_uses *uses);
