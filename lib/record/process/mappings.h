// The address space of a recorded process.
//
// Reading all of /proc/PID/maps can take tens of milliseconds, so it is never done while a thread
// waits. Since Linux 6.11 the kernel answers for one address at a time. On older kernels a burst
// ends at an address that is not known yet, and the list is read again before a later one.
#pragma once

#include "support/access.h"
#include "support/containers/names.h"

#include <sys/types.h>

enum mapping_kind {
    MAPPING_MEMORY,
    MAPPING_DEVICE,     // merely reading it may change the device's state
    MAPPING_CLOCK_DATA, // what the vDSO's clocks read
};

struct mapping {
    uint64_t start, end, offset;
    uint64_t inode; // 0 unless a file is mapped
    int protection; // PROT_*
    enum mapping_kind kind;
    const char *path;
    uint64_t checked_in; // the last epoch in which it was known to be current

    // Of code, once it has been written to the recording.
    bool is_written;
    size_t file; // as coverage_file numbers it
    uint64_t to_file_offset;
};

// All zero is empty.
struct mappings {
    VECTOR(struct mapping) list; // by address
    struct names paths;
    uint64_t epoch;
    uint64_t read_at, read_cost; // of the whole list, in nanoseconds
    bool is_incomplete;          // the process has mappings that are missing from the list
    bool needs_polling;          // the kernel does not answer for single addresses
    bool has_unwritten_code;
    bool shares_clocks; // the process is in the recorder's time namespace
};

// Reads the whole list. It stays as it is if the thread has gone.
void mappings_read(struct mappings *mappings, pid_t tid);

// The same, if it is needed and has not taken much time lately.
void mappings_refresh(struct mappings *mappings, pid_t tid);

void mappings_deinit(struct mappings *mappings);

// Notes that the process has run, and so may have changed any mapping.
static inline void mappings_expire(struct mappings *mappings) {
    mappings->epoch++;
}

// The mapping that held `address` when it was last seen, or null.
const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address);

// The mapping that holds `address` now, or null. `maps` is the open /proc/TID/maps. Invalidates
// pointers to other mappings.
const struct mapping *mappings_check(struct mappings *mappings, pid_t tid, int maps,
                                     uint64_t address);

// The mappings that could be other segments of the same binary, and `mapping` itself.
struct mapping_span {
    const struct mapping *first, *end;
};

struct mapping_span mappings_near(const struct mappings *mappings, const struct mapping *mapping);

// REGION_STATIC within the image of any binary, and otherwise REGION_HEAP.
enum region mappings_region(const struct mappings *mappings, const struct mapping *mapping);
