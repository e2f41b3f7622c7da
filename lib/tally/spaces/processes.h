// The address space of every process of one recording, at every moment.
//
// A sample holds a run-time address, which means nothing until one knows what was mapped there at
// the time: dlclose and dlopen can put two libraries at one address, and exec replaces everything.
// perf itself sorts all records by time and updates one map as it goes. Here many threads count
// samples of different times at once, so no map is ever updated. Each mmap, fork or exec instead
// adds a version to its process's history:
//
//     pid 7    time 10: {app}    time 25: {app, libc}    time 90, exec: {}
//     pid 8                      time 40, fork: {app, libc}
//
// A sample bisects that history for the last version that is not later than itself. Versions share
// most of their trees (span_tree.h), so a fork copies nothing and a mapping adds a few nodes. They
// never change, so only the bisection takes the lock.
//
// Text often lacks a sample's process, or the fork that made it. Such samples are looked up in one
// more space, which gathers the mappings of all processes; address randomisation keeps them apart.
//
// One thread applies changes, in order, while any others look spaces up.
#pragma once

#include "tally/spaces/catalog.h"
#include "tally/spaces/span_tree.h"

// One state of an address space. It never changes, and lives until `processes_deinit`.
struct space {
    const struct span_tree *mappings;
    const struct span_tree *images;     // of the modules that have candidates
    uint64_t number;                    // the same until the next exec; 0 for the gathered space
    uint64_t images_start, images_size; // of a span that holds them all
};

static inline bool space_may_have_image_at(const struct space *space, uint64_t address) {
    return address - space->images_start < space->images_size;
}

void space_add_image(struct space *space, struct arena *arena, const struct module *module,
                     uint64_t bias);

struct space_version {
    uint64_t order;
    const struct space *space;
    uint32_t pid; // differs from the history's own ID in a thread, which has no space
};

DEFINE_VECTOR(history, struct space_version);
DEFINE_MAP(histories, uint64_t, struct history, hash_u64, u64_equal);

struct processes {
    struct catalog *catalog;
    struct recording *recording;
    pthread_mutex_t lock;
    struct arena arena;
    struct histories histories; // by ID, and PID_UNKNOWN for the gathered space
    uint64_t space_count;
    bool has_kernel_mapping;
};

void processes_init(struct processes *processes, struct catalog *catalog,
                    struct recording *recording);
void processes_deinit(struct processes *processes);

void processes_apply(struct processes *processes, const struct change *change);

// Where a sample ran, and the orders for which that holds, as far as changes have been applied.
struct space_span {
    const struct space *space;
    uint32_t pid; // PID_UNKNOWN if nothing tells
    uint64_t first_order, last_order;
};

struct space_span processes_find(struct processes *processes, const struct sample *sample);

bool pid_is_wanted(const struct tally_options *options, uint32_t pid);

// A run of addresses that all translate alike.
struct place {
    uint64_t start, size;
    const struct module *module; // null if nothing is mapped
    uint64_t to_tagged;          // added to an address; 0 outside the candidates' segments
    bool is_code;
};

struct place space_place(const struct space *space, uint64_t address);
