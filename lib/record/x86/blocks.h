// Decoded code, kept from one burst to the next.
//
// A block keeps the bytes that it was decoded from, and is compared with memory once in each burst.
// So one cache serves every process, and needs no word of exec, dlclose or generated code.
#pragma once

#include "record/x86/operation.h"
#include "support/containers/arena.h"

// A straight run of instructions. The last operation ends it, and only that can branch.
struct block {
    uint64_t address;
    uint64_t checked_in;   // the last burst in which memory still held `bytes`
    struct block *next[2]; // what last followed it, without and with a taken branch
    const uint8_t *bytes;
    uint16_t size, count;
    uint32_t cost;
    struct unsampled_use use;
    struct operation operations[];
};

DEFINE_MAP(block_map, uint64_t, struct block *, hash_u64, u64_equal);

struct blocks {
    struct native native;
    struct arena arena;
    struct block_map by_address;
    size_t operation_count;
    uint64_t burst;
};

MUST_USE struct error *blocks_init(struct blocks *blocks);
void blocks_deinit(struct blocks *blocks);

// Invalidates every pointer to a block.
void blocks_begin_burst(struct blocks *blocks);

// The block at `address`, or null if no instruction can be read there. `guess` may be null.
struct block *blocks_find(struct blocks *blocks, struct memory *memory, uint64_t address,
                          struct block *guess);
