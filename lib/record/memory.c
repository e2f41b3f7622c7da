#include "record/memory.h"

#include "support/alloc.h"

#include <sys/uio.h>

// A piece costs about a third as much in a batch, so it pays if 3 of the last 8 bursts touched it.
enum { LIKELY_BURSTS = 3, MOST_PREFETCHED = 512 };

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

// The slot of the piece at `start`, or else the free one where it belongs.
static struct piece *slot_of(struct memory *memory, uint64_t start) {
    for (size_t i = memory_first_slot(start);; i++) {
        struct piece *slot = &memory->slots[i % PIECE_SLOTS];
        if (slot->generation != memory->generation || slot->address == start)
            return slot;
    }
}

// Copies whole pieces that the view lacks, up to the first that cannot be read.
static void copy_in(struct memory *memory, const struct iovec *spans, size_t count) {
    struct iovec room = {memory->copies + memory->piece_count,
                         (MOST_PIECES - memory->piece_count) * PIECE_SIZE};
    ssize_t left = process_vm_readv(memory->tid, &room, 1, spans, count, 0);
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < spans[i].iov_len && left >= PIECE_SIZE; at += PIECE_SIZE) {
            uint64_t start = (uint64_t)spans[i].iov_base + at;
            *slot_of(memory, start) =
                (struct piece){start, memory->generation, memory->piece_count++, PIECE_UNTOUCHED};
            left -= PIECE_SIZE;
        }
}

static struct piece *piece_at(struct memory *memory, uint64_t address) {
    uint64_t start = align_down(address, PIECE_SIZE);
    struct piece *slot = slot_of(memory, start);
    if (slot->generation != memory->generation)
        copy_in(memory, &(struct iovec){(void *)start, PIECE_SIZE}, 1);
    return slot->generation == memory->generation ? slot : NULL;
}

void memory_prefetch(struct memory *memory, const struct habits *habits) {
    struct iovec spans[MOST_PREFETCHED];
    size_t count = 0, pieces = 0;
    uint64_t end = 0;
    VECTOR_FOR_EACH (habit, habits) {
        if (__builtin_popcount(habit->bursts) < LIKELY_BURSTS || pieces++ >= MOST_PREFETCHED)
            continue;
        if (!count || habit->address != end)
            spans[count++] = (struct iovec){(void *)habit->address, 0};
        spans[count - 1].iov_len += PIECE_SIZE;
        end = habit->address + PIECE_SIZE;
    }
    if (count)
        copy_in(memory, spans, count);
}

static int compare_habits(const void *a, const void *b) {
    return COMPARE(((const struct habit *)a)->address, ((const struct habit *)b)->address);
}

void memory_learn(const struct memory *memory, struct habits *habits) {
    VECTOR_FOR_EACH (habit, habits)
        habit->bursts <<= 1;
    for (const struct piece *piece = memory->slots; piece < memory->slots + PIECE_SLOTS; piece++)
        if (piece->generation == memory->generation && piece->use != PIECE_UNTOUCHED)
            VECTOR_PUSH(habits, (struct habit){piece->address, 1});
    VECTOR_SORT(habits, compare_habits);
    size_t kept = 0;
    VECTOR_FOR_EACH (habit, habits) {
        if (kept && habits->items[kept - 1].address == habit->address)
            habits->items[kept - 1].bursts |= habit->bursts;
        else if (habit->bursts)
            habits->items[kept++] = *habit;
    }
    habits->count = kept;
}

enum transfer { TRANSFER_READ, TRANSFER_FETCH, TRANSFER_WRITE };

static size_t transfer(struct memory *memory, enum transfer kind, uint64_t address, uint8_t *bytes,
                       size_t size) {
    size_t done = 0;
    while (done < size) {
        struct piece *piece = piece_at(memory, address + done);
        if (!piece || (kind == TRANSFER_WRITE && piece->use == PIECE_CODE))
            break;
        size_t offset = (address + done) % PIECE_SIZE;
        size_t count = min_u64(size - done, PIECE_SIZE - offset);
        uint8_t *copy = memory->copies[piece->index] + offset;
        if (kind == TRANSFER_WRITE)
            memcpy(copy, bytes + done, count);
        else
            memcpy(bytes + done, copy, count);
        if (piece->use != PIECE_CODE)
            piece->use = kind == TRANSFER_FETCH ? PIECE_CODE : PIECE_DATA;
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
