// What the recordings say about one binary, by link-time address. All zero is empty.
//
// An address may be anywhere in the binary's executable segments: nothing here has checked that an
// instruction starts at it, or that a range runs forwards.
#pragma once

#include "input/sample.h"
#include "support/map.h"
#include "support/vector.h"

// Stands for every address outside the binary.
#define ADDRESS_EXTERNAL ((uint64_t)1)

// Execution ran straight from `first` to `last`, both included.
struct range {
    uint64_t first, last;
};

// Accesses to one address by one instruction and one thread. `ip` may be ADDRESS_EXTERNAL.
struct access_key {
    uint64_t ip, address;
    uint64_t process; // one address space of one run
    uint32_t thread;
    uint16_t size;
    uint8_t kind;   // enum access_kind
    uint8_t source; // enum memory_source
};

struct traffic_key {
    uint64_t ip; // 0, once the tally has read the kind and size off the instruction
    uint64_t process;
    uint32_t thread;
    uint16_t size;
    uint8_t kind, source;
    uint64_t region; // enum region
};

struct access_total {
    uint64_t count, latency;
};

// Two addresses in the binary's data that a thread touched one after the other.
struct address_pair {
    uint64_t low, high;
};

// A node of the call tree. Parents come before their children.
struct call_node {
    size_t parent;    // index + 1, or 0 at a root
    uint64_t address; // inside the call; at a leaf, the sampled instruction
    uint64_t self;
};

DEFINE_BYTES_MAP(range_counts, struct range, uint64_t);
DEFINE_BYTES_MAP(branch_counts, struct branch, uint64_t);
DEFINE_BYTES_MAP(access_counts, struct access_key, struct access_total);
DEFINE_BYTES_MAP(traffic_counts, struct traffic_key, struct access_total);
DEFINE_BYTES_MAP(pair_counts, struct address_pair, uint64_t);

struct counts {
    struct range_counts ranges;
    struct branch_counts branches; // `from` may be external
    struct u64_map ips;            // samples with no branch stack, by instruction

    struct access_counts accesses; // to the binary's own data
    struct traffic_counts traffic; // to anywhere else
    struct pair_counts pairs;

    VECTOR(struct call_node) calls;
    struct context_counts *contexts; // see unwinder.h; null without calling contexts
};

// Turns a sum of periods into a number of samples whose mean period is `unit`. What ran stays above 0.
static inline uint64_t counts_scale(uint64_t weight, uint64_t unit) {
    return weight ? max_u64(saturating_add(weight, unit / 2) / unit, 1) : 0;
}

void counts_deinit(struct counts *counts);
