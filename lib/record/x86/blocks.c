#include "record/x86/blocks.h"

enum { MOST_BLOCK_BYTES = 128, MOST_CACHED_OPERATIONS = 1 << 20 };

struct error *blocks_init(struct blocks *blocks) {
    return native_init(&blocks->native);
}

static void forget_all(struct blocks *blocks) {
    arena_deinit(&blocks->arena);
    blocks->arena = (struct arena){0};
    block_map_deinit(&blocks->by_address);
    blocks->operation_count = 0;
}

void blocks_deinit(struct blocks *blocks) {
    forget_all(blocks);
    native_deinit(&blocks->native);
}

void blocks_begin_burst(struct blocks *blocks) {
    blocks->burst++;
    if (blocks->operation_count > MOST_CACHED_OPERATIONS || native_is_crowded(&blocks->native)) {
        forget_all(blocks);
        native_clear(&blocks->native);
    }
}

static struct block *decode(struct blocks *blocks, struct memory *memory, uint64_t address) {
    char bytes[MOST_BLOCK_BYTES];
    struct text code = {bytes, memory_fetch(memory, address, bytes, sizeof(bytes))};
    struct operation operations[MOST_BLOCK_BYTES + 1];
    struct block head = {.address = address, .checked_in = blocks->burst};
    while (head.size < code.size) {
        struct operation *operation = &operations[head.count];
        if (!operation_decode(&blocks->native, text_skip(code, head.size), address + head.size,
                              operation, &head.use))
            break;
        head.count++;
        head.size += operation->length;
        head.cost += operation->cost;
        if (operation_ends_block(operation->kind))
            break;
    }
    if (!head.count)
        return NULL;
    if (!operation_ends_block(operations[head.count - 1].kind))
        operations[head.count++] = (struct operation){.kind = DO_END_BLOCK};
    size_t operation_bytes = head.count * sizeof(*operations);
    struct block *block = arena_alloc(&blocks->arena, sizeof(head) + operation_bytes + head.size);
    *block = head;
    memcpy(block->operations, operations, operation_bytes);
    block->bytes = memcpy(block->operations + head.count, bytes, head.size);
    blocks->operation_count += head.count;
    return block;
}

static bool is_current(const struct blocks *blocks, struct memory *memory, struct block *block) {
    if (block->checked_in == blocks->burst)
        return true;
    uint8_t bytes[MOST_BLOCK_BYTES];
    if (memory_fetch(memory, block->address, bytes, block->size) != block->size ||
        memcmp(bytes, block->bytes, block->size) != 0)
        return false;
    block->checked_in = blocks->burst;
    return true;
}

struct block *blocks_find(struct blocks *blocks, struct memory *memory, uint64_t address,
                          struct block *guess) {
    if (guess && guess->address == address && is_current(blocks, memory, guess))
        return guess;
    struct block **block = block_map_slot(&blocks->by_address, address);
    if (!*block || !is_current(blocks, memory, *block))
        *block = decode(blocks, memory, address);
    return *block;
}
