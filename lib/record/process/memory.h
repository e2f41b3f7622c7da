// A private view of another process's memory. Pieces are copied in when first touched, and writes
// go to the copies, so nothing done to a view can reach the program.
//
// It reads /proc/PID/mem. process_vm_readv would pin pages, which ends their sharing with a forked
// child, and would wait for a page that the program itself supplies through userfaultfd.
#pragma once

#include "record/process/mappings.h"

enum { PIECE_SIZE = 2048, MOST_PIECES = 2048, PIECE_SLOTS = 2 * MOST_PIECES };

enum piece_use { PIECE_DATA, PIECE_CODE };

struct piece {
    uint64_t address;
    uint16_t generation; // the slot is free unless this is the view's
    uint16_t index;      // among the view's copies
    uint8_t use;         // enum piece_use
};

struct memory {
    pid_t tid;
    int contents, maps; // the process's files in /proc
    struct mappings *mappings;
    struct mappings own_mappings;
    int pipe[2];
    uint16_t generation;
    size_t piece_count;
    struct piece slots[PIECE_SLOTS];
    uint8_t copies[MOST_PIECES][PIECE_SIZE];
};

struct memory *memory_create(void);
void memory_destroy(struct memory *memory);
DEFINE_GUARD(struct memory, memory_destroy)

// Views the memory that `tid` has now, which an exec would replace. Borrows `mappings`, and keeps
// those that it touches up to date. Returns 0 or an errno.
int memory_open(struct memory *memory, pid_t tid, struct mappings *mappings);

// Forgets every copy. Call it whenever the program has run.
void memory_reset(struct memory *memory);

// The mapping that holds `address`, or null.
const struct mapping *memory_mapping(struct memory *memory, uint64_t address);

// Copies up to `size` bytes of code, and returns how many are readable. A later write near them
// fails, since whoever decoded them would not notice it.
size_t memory_fetch(struct memory *memory, uint64_t address, void *bytes, size_t size);

bool memory_read_slowly(struct memory *memory, uint64_t address, void *bytes, size_t size);
bool memory_write_slowly(struct memory *memory, uint64_t address, const void *bytes, size_t size);

static inline size_t memory_first_slot(uint64_t address) {
    return (address / PIECE_SIZE * 0x9e3779b97f4a7c15U >> 40) % PIECE_SLOTS;
}

// The copy of `size` bytes of data if it is at hand and in one piece, or else null.
static inline uint8_t *memory_peek(struct memory *memory, uint64_t address, size_t size) {
    const struct piece *piece = &memory->slots[memory_first_slot(address)];
    uint64_t offset = address - piece->address;
    if (piece->generation != memory->generation || piece->use != PIECE_DATA ||
        offset > PIECE_SIZE - size)
        return NULL;
    return memory->copies[piece->index] + offset;
}

// Spares the usual sizes a call.
static inline void copy_operand(void *to, const void *from, size_t size) {
    if (size == 8)
        memcpy(to, from, 8);
    else if (size == 4)
        memcpy(to, from, 4);
    else if (size == 1)
        memcpy(to, from, 1);
    else
        memcpy(to, from, size);
}

// These take at most PIECE_SIZE bytes, and fail where the memory is not readable or the view is full.
static inline bool memory_read(struct memory *memory, uint64_t address, void *bytes, size_t size) {
    const uint8_t *copy = memory_peek(memory, address, size);
    if (!copy)
        return memory_read_slowly(memory, address, bytes, size);
    copy_operand(bytes, copy, size);
    return true;
}

static inline bool memory_write(struct memory *memory, uint64_t address, const void *bytes,
                                size_t size) {
    uint8_t *copy = memory_peek(memory, address, size);
    if (!copy)
        return memory_write_slowly(memory, address, bytes, size);
    copy_operand(copy, bytes, size);
    return true;
}

static inline uint64_t low_bytes(size_t size) {
    return UINT64_MAX >> (64 - 8 * size);
}

// The same for integers of up to 8 bytes, with no branch on the size.
static inline bool memory_load(struct memory *memory, uint64_t address, uint64_t *value,
                               size_t size) {
    uint64_t word;
    const uint8_t *copy = memory_peek(memory, address, sizeof(word));
    if (!copy) {
        *value = 0;
        return memory_read_slowly(memory, address, value, size);
    }
    memcpy(&word, copy, sizeof(word));
    *value = word & low_bytes(size);
    return true;
}

static inline bool memory_store(struct memory *memory, uint64_t address, uint64_t value,
                                size_t size) {
    uint64_t word;
    uint8_t *copy = memory_peek(memory, address, sizeof(word));
    if (!copy)
        return memory_write_slowly(memory, address, &(uint64_t){value}, size);
    memcpy(&word, copy, sizeof(word));
    word ^= (word ^ value) & low_bytes(size);
    memcpy(copy, &word, sizeof(word));
    return true;
}
