// Memory for things that die together. All zero is empty. An arena belongs to one thread at a time.
#pragma once

#include "support/base.h"

struct arena {
    struct arena_block *newest;
    size_t used, size; // of the newest block
};

// Zeroed, and aligned for pointers and 64-bit numbers.
void *arena_alloc(struct arena *arena, size_t size);

// Copies `size` bytes and ends them with a NUL.
void *arena_copy(struct arena *arena, const void *bytes, size_t size);

void arena_deinit(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count)                                                            \
    ((type *)arena_alloc(arena, saturating_multiply(count, sizeof(type))))
