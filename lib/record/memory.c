#include "record/memory.h"

#include "support/alloc.h"

#include <sys/uio.h>

struct memory *memory_create(void) {
    return xcalloc(1, sizeof(struct memory));
}

void memory_reset(struct memory *memory, pid_t tid) {
    memory->tid = tid;
    memory->piece_count = 0;
    if (++memory->generation == 0) {
        memset(memory->slots, 0, sizeof(memory->slots));
        memory->generation = 1;
    }
}

static struct piece *copy_in(struct memory *memory, struct piece *slot, uint64_t start) {
    if (memory->piece_count == MOST_PIECES)
        return NULL;
    struct iovec local = {memory->copies[memory->piece_count], PIECE_SIZE};
    struct iovec remote = {(void *)start, PIECE_SIZE};
    if (process_vm_readv(memory->tid, &local, 1, &remote, 1, 0) != PIECE_SIZE)
        return NULL;
    *slot = (struct piece){start, memory->generation, memory->piece_count++, false};
    return slot;
}

static struct piece *piece_at(struct memory *memory, uint64_t address) {
    uint64_t start = align_down(address, PIECE_SIZE);
    for (size_t i = memory_first_slot(address);; i++) {
        struct piece *slot = &memory->slots[i % PIECE_SLOTS];
        if (slot->generation != memory->generation)
            return copy_in(memory, slot, start);
        if (slot->address == start)
            return slot;
    }
}

enum transfer { TRANSFER_READ, TRANSFER_FETCH, TRANSFER_WRITE };

static size_t transfer(struct memory *memory, enum transfer kind, uint64_t address, uint8_t *bytes,
                       size_t size) {
    size_t done = 0;
    while (done < size) {
        struct piece *piece = piece_at(memory, address + done);
        if (!piece || (kind == TRANSFER_WRITE && piece->holds_code))
            break;
        size_t offset = (address + done) % PIECE_SIZE;
        size_t count = min_u64(size - done, PIECE_SIZE - offset);
        uint8_t *copy = memory->copies[piece->index] + offset;
        if (kind == TRANSFER_WRITE)
            memcpy(copy, bytes + done, count);
        else
            memcpy(bytes + done, copy, count);
        piece->holds_code |= kind == TRANSFER_FETCH;
        done += count;
    }
    return done;
}

size_t memory_fetch(struct memory *memory, uint64_t address, void *bytes, size_t size) {
    return transfer(memory, TRANSFER_FETCH, address, bytes, size);
}

bool memory_read_slowly(struct memory *memory, uint64_t address, void *bytes, size_t size) {
    return transfer(memory, TRANSFER_READ, address, bytes, size) == size;
}

bool memory_write_slowly(struct memory *memory, uint64_t address, const void *bytes, size_t size) {
    return transfer(memory, TRANSFER_WRITE, address, (uint8_t *)bytes, size) == size;
}
