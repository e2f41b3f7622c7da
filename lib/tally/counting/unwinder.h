// Replays a sample's branches backwards from its call stack, so that each range and branch is
// counted in the calling context that it ran in.
//
// An unwinder borrows its binary and belongs to one thread.
#pragma once

#include "binary/binary.h"
#include "execution/counts.h"

enum stack_use {
    STACKS_UNUSED,   // count the branches as if the sample had no call stack
    STACKS_CONTEXTS, // count by calling context
    STACKS_FILTER,   // count without contexts, but skip samples that could not be unwound
};

// Link-time addresses, with ADDRESS_EXTERNAL for those outside the executable segments.
struct stack_sample {
    const uint64_t *callers; // the sampled instruction, then return addresses
    size_t caller_count;
    const struct branch *branches; // newest first
    size_t branch_count;
    uint64_t weight;
};

struct unwinder *unwinder_open(struct binary *binary, enum stack_use use);
void unwinder_close(struct unwinder *unwinder);

void unwinder_add(struct unwinder *unwinder, const struct stack_sample *sample);

// Adds all that `from` has counted to `into`.
void unwinder_absorb(struct unwinder *into, struct unwinder *from);

// Adds the totals to `counts`, each passed through counts_scale with `unit`.
void unwinder_finish(struct unwinder *unwinder, uint64_t unit, struct counts *counts);
