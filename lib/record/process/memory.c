#include "record/process/memory.h"

#include "support/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct memory *memory_create(void) {
    struct memory *memory = xcalloc(1, sizeof(*memory));
    memory->contents = memory->maps = -1;
    if (pipe2(memory->pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        memory->pipe[0] = memory->pipe[1] = -1;
    mappings_read(&memory->own_mappings, getpid());
    return memory;
}

void memory_destroy(struct memory *memory) {
    if (!memory)
        return;
    closep(&memory->contents);
    closep(&memory->maps);
    closep(&memory->pipe[0]);
    closep(&memory->pipe[1]);
    mappings_deinit(&memory->own_mappings);
    free(memory);
}

static void reopen(int *fd, pid_t tid, const char *name) {
    char path[64];
    snprintf(path, sizeof(path), "/proc/%d/%s", tid, name);
    closep(fd);
    *fd = open(path, O_RDONLY | O_CLOEXEC);
}

int memory_open(struct memory *memory, pid_t tid, struct mappings *mappings) {
    memory->tid = tid;
    memory->mappings = mappings;
    memory_reset(memory);
    reopen(&memory->maps, tid, "maps");
    reopen(&memory->contents, tid, "mem");
    return memory->contents < 0 ? errno : 0;
}

const struct mapping *memory_mapping(struct memory *memory, uint64_t address) {
    return mappings_check(memory->mappings, memory->tid, memory->maps, address);
}

void memory_reset(struct memory *memory) {
    mappings_expire(memory->mappings);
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

// The vDSO's clocks read pages that the kernel lets no other process see. But every process has the
// same ones, so the recorder's own stand in. They pass through a pipe since some would fault.
static bool read_clock_data(const struct memory *memory, const struct mapping *mapping,
                            uint64_t start, uint8_t *copy) {
    VECTOR_FOR_EACH (own, &memory->own_mappings.list)
        if (own->kind == MAPPING_CLOCK_DATA && strcmp(own->path, mapping->path) == 0)
            return write(memory->pipe[1], (void *)(own->start + start - mapping->start),
                         PIECE_SIZE) == PIECE_SIZE &&
                   read(memory->pipe[0], copy, PIECE_SIZE) == PIECE_SIZE;
    return false;
}

static bool read_piece(struct memory *memory, uint64_t start, uint8_t *copy) {
    const struct mapping *mapping = memory_mapping(memory, start);
    if (!mapping || mapping->protection == PROT_NONE || mapping->kind == MAPPING_DEVICE)
        return false;
    if (mapping->kind == MAPPING_CLOCK_DATA)
        return memory->mappings->shares_clocks && read_clock_data(memory, mapping, start, copy);
    return pread(memory->contents, copy, PIECE_SIZE, (off_t)start) == PIECE_SIZE;
}

static struct piece *piece_at(struct memory *memory, uint64_t address) {
    uint64_t start = align_down(address, PIECE_SIZE);
    struct piece *slot = slot_of(memory, start);
    if (slot->generation == memory->generation)
        return slot;
    if (memory->piece_count == MOST_PIECES ||
        !read_piece(memory, start, memory->copies[memory->piece_count]))
        return NULL;
    *slot = (struct piece){start, memory->generation, memory->piece_count++, PIECE_DATA};
    return slot;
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
        if (kind == TRANSFER_FETCH)
            piece->use = PIECE_CODE;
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
