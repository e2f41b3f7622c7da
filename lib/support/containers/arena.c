#include "support/containers/arena.h"

#include "support/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_BLOCK = 4 << 10, LARGEST_BLOCK = 1 << 20 };

struct arena_block {
    struct arena_block *older;
    char bytes[];
};

void *arena_alloc(struct arena *arena, size_t size) {
    size = align_down(saturating_add(size, sizeof(uint64_t) - 1), sizeof(uint64_t));
    if (!arena->newest || size > arena->size - arena->used) {
        size_t usual = min_u64(max_u64(arena->size * 2, SMALLEST_BLOCK), LARGEST_BLOCK);
        size_t block_size = max_u64(size, usual);
        struct arena_block *block = xcalloc(1, saturating_add(sizeof(*block), block_size));
        block->older = arena->newest;
        *arena = (struct arena){.newest = block, .size = block_size};
    }
    arena->used += size;
    return arena->newest->bytes + arena->used - size;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc(arena, size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

void arena_deinit(struct arena *arena) {
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}
