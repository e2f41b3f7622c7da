// What an input has counted in one binary, by link-time address. It becomes an execution.
//
// An address may be anywhere in the binary's executable segments: nothing here has checked that an
// instruction starts at it, or that a range runs forwards.
#pragma once

#include "execution/stack_tree.h"
#include "execution/traces.h"
#include "support/access.h"
#include "support/branch.h"
#include "support/containers/map.h"
#include "support/containers/vector.h"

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
    uint64_t ip; // 0 for an instruction of another binary
    uint64_t process;
    uint32_t thread;
    uint16_t size;
    uint8_t kind, source;
    uint64_t region; // enum region
};

struct access_total {
    uint64_t count, latency;
    uint64_t observations, last_observation; // the second is the tally's, to count the first
};

// Two addresses in the binary's data that a thread touched one after the other.
struct address_pair {
    uint64_t low, high;
};

// A range from its first address to its last, or a branch from its source to its target.
struct stack_span {
    uint64_t stack, from, to;
};

DEFINE_BYTES_MAP(stack_span_counts, struct stack_span, uint64_t);
DEFINE_BYTES_MAP(range_counts, struct range, uint64_t);
DEFINE_BYTES_MAP(branch_counts, struct branch, uint64_t);
DEFINE_BYTES_MAP(access_counts, struct access_key, struct access_total);
DEFINE_BYTES_MAP(traffic_counts, struct traffic_key, struct access_total);
DEFINE_BYTES_MAP(pair_counts, struct address_pair, uint64_t);

// Ranges and branches, by the stack of calls that they ran under. These have been checked against
// the code. A stack starts after its innermost external frame.
struct context_counts {
    struct stack_tree stacks;
    struct stack_span_counts ranges, branches;
};

struct data_counts {
    struct access_counts accesses; // to the binary's own data
    struct traffic_counts traffic; // to anywhere else
    struct pair_counts pairs;
    struct traces traces;
};

// All zero is empty.
struct counts {
    struct range_counts ranges;
    struct branch_counts branches;   // `from` may be external
    struct u64_map ips;              // samples with no branch stack, by instruction
    struct context_counts *contexts; // or null
    struct stack_counts stacks;      // a frame lies inside a call, or is the sampled instruction
    struct data_counts data;
};

// Turns a sum of periods into a number of samples whose mean period is `unit`. What ran stays above 0.
static inline uint64_t counts_scale(uint64_t weight, uint64_t unit) {
    return weight ? max_u64(saturating_add(weight, unit / 2) / unit, 1) : 0;
}

void data_counts_deinit(struct data_counts *data);
void context_counts_free(struct context_counts *contexts);
void counts_deinit(struct counts *counts);
