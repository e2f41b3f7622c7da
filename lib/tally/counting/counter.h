// Counts samples into series. A counter belongs to one worker, for one recording.
#pragma once

#include "binary/machine/operands.h"
#include "tally/counting/recent_traffic.h"
#include "tally/spaces/locator.h"

DEFINE_MAP(operand_cache, uint64_t, struct nearby_operands, hash_u64, u64_equal);

struct counter {
    const struct tally_options *options;
    bool takes_code, takes_data;
    struct locator locator;
    struct series_list series;
    uint64_t digest;  // of the samples, in any order
    uint64_t untimed; // samples that --time could not judge

    // An observation is a burst, or a sample that is in none. They are numbered from 1, anew in each
    // chunk, so that what is counted does not depend on which worker had the chunk before.
    uint64_t observation;
    uint64_t burst;                     // its identity, or 0
    bool began_before;                  // in an earlier chunk, which has counted it
    VECTOR(uint64_t) last_observations; // of each module, by the index of its tag

    // Of the sample in hand.
    const struct sample *sample;
    struct series *current;
    uint64_t weight;
    uint64_t tag; // of the first module that it was found in, or 0
    bool is_attributed, is_timed;
    struct place code; // of the last instruction that made an access
    VECTOR(struct branch) branches;
    VECTOR(uint64_t) callers;

    VECTOR(struct branch) untagged_branches;
    VECTOR(uint64_t) untagged_callers;
    VECTOR(uint64_t) tags;
    VECTOR(const struct module *) modules; // the catalog's tagged ones, readable without its lock
    struct operand_cache operands;
    struct recent_traffic recent; // to be flushed before the series are read
};

void counter_count(struct counter *counter, struct sample_reader *reader);
void counter_deinit(struct counter *counter);

// What the parts of the counter share.
const struct module *counter_module(struct counter *counter, uint64_t tagged_address);
struct site *counter_site(struct counter *counter, uint64_t tagged_address);
void counter_attribute(struct counter *counter, uint64_t tagged_address, bool is_where_it_was);
void count_tick(struct counter *counter);
void count_time(struct counter *counter);
void count_accesses(struct counter *counter);
void count_accesses_from_registers(struct counter *counter, uint64_t tagged_ip);
void count_stack(struct counter *counter);
void count_in_contexts(struct counter *counter);

static inline struct binary *counter_binary(struct counter *counter, uint64_t tagged_address) {
    return counter_module(counter, tagged_address)->candidate->target.binary;
}
