// The address space of a recorded process, as /proc/PID/maps last showed it.
#pragma once

#include "binary/elf_file.h"
#include "support/access.h"
#include "support/buffer.h"

#include <sys/types.h>

struct mapping {
    uint64_t start, end, offset;
    uint64_t inode; // 0 unless a file is mapped
    int protection; // PROT_*
    bool is_new;    // it was not there before the last mappings_read
    const char *path;
};

// All zero is empty.
struct mappings {
    VECTOR(struct mapping) list; // by address
    struct buffer text;          // holds the paths
};

// There are none if the thread has gone.
void mappings_read(struct mappings *mappings, pid_t tid);
void mappings_deinit(struct mappings *mappings);

// The mapping that holds `address`, or null.
const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address);

// Whether the same file is still mapped in the same place. Far cheaper than reading all anew.
bool mapping_is_current(const struct mapping *mapping, pid_t tid);

// The mapped binary, or null.
struct elf_file *mapping_open(const struct mapping *mapping, pid_t tid);

// REGION_STATIC within the image of any binary, and otherwise REGION_HEAP.
enum region mappings_region(const struct mappings *mappings, const struct mapping *mapping);
