// Some whole samples, kept as they came, for what counts cannot tell: which accesses come together,
// in what order, and at which addresses on the heap.
//
// Their memory is bounded. Each sample has a rank, a hash of its time, and whenever there are too
// many, those in the upper half of the ranks go. What is left does not depend on the order of arrival.
#pragma once

#include "support/access.h"
#include "support/branch.h"
#include "support/containers/vector.h"

// Addresses in the binary are link-time ones, and others are as the process had them.
struct traced_access {
    uint64_t ip, address;
    uint16_t size;
    uint8_t kind, region;
    bool is_own;    // the instruction is the binary's
    bool is_static; // and the data
};

struct trace {
    uint64_t rank;
    uint64_t owner; // for the tally to tell binaries apart
    uint64_t process, time;
    uint32_t thread;
    uint32_t first_access, access_count; // oldest first
    uint32_t first_branch, branch_count; // likewise, with ADDRESS_EXTERNAL for other binaries
    bool is_in_burst;
};

// All zero is empty.
struct traces {
    VECTOR(struct trace) samples;
    VECTOR(struct traced_access) accesses;
    VECTOR(struct branch) branches;
    unsigned halvings;
};

// Samples of a burst are numbered by their time, and stay together in runs.
uint64_t trace_rank(uint64_t time, uint32_t thread, bool is_in_burst);

static inline bool traces_want(const struct traces *traces, uint64_t rank) {
    return rank <= UINT64_MAX >> traces->halvings;
}

// Adds a sample whose accesses and branches have just been appended.
void traces_add(struct traces *traces, struct trace sample);

// Adds the samples of `from` that have this owner, or with 0 all of them.
void traces_absorb(struct traces *into, const struct traces *from, uint64_t owner);

// Sorts by process, thread and time, and joins the samples that follow each other in a burst.
void traces_finish(struct traces *traces);

void traces_deinit(struct traces *traces);

struct traced_accesses {
    const struct traced_access *items;
    size_t count;
};

static inline struct traced_accesses trace_accesses(const struct traces *traces,
                                                    const struct trace *trace) {
    return (struct traced_accesses){traces->accesses.items + trace->first_access,
                                    trace->access_count};
}
