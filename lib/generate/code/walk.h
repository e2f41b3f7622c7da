// Steps through instructions and their places in the source.
#pragma once

#include "binary/functions.h"

// Steps through the instructions that start within a span.
struct walk {
    struct binary *binary;
    struct instructions left;
    uint64_t next, last;
    const struct source_place *place; // the last one asked for
};

static inline struct walk walk_over(struct binary *binary, uint64_t first, uint64_t last) {
    return (struct walk){.binary = binary, .next = first, .last = last};
}

// Null at the end.
static inline const struct instruction *walk_next(struct walk *walk) {
    if (walk->next > walk->last)
        return NULL;
    if (!walk->left.count)
        walk->left = binary_instructions_from(walk->binary, walk->next);
    if (!walk->left.count || walk->left.items->address > walk->last)
        return NULL;
    walk->next = walk->left.items->address + 1;
    walk->left.count--;
    return walk->left.items++;
}

// The place of the instruction just returned, or null.
static inline const struct source_place *walk_place(struct walk *walk,
                                                    const struct instruction *instruction) {
    while (walk->place && walk->place[1].address <= instruction->address)
        walk->place = walk->place[1].scope ? walk->place + 1 : NULL;
    if (!walk->place)
        walk->place = binary_place_at(walk->binary, instruction->address);
    return walk->place;
}

// Whether LLVM would see a second instruction, one byte into the one just returned.
static inline bool walk_splits(const struct walk *walk, const struct instruction *instruction) {
    return instruction->starts_with_lock && instruction->address < walk->last;
}
