// What one worker has counted of one recording, by tagged address. Which events are wanted, and
// whether a binary fits its samples, is known only at the end, so each is kept apart until then.
#pragma once

#include "support/drop_reason.h"
#include "support/split_half.h"
#include "tally/counting/unwinder.h"

enum sample_kind { SAMPLE_BRANCHES, SAMPLE_TIMER, SAMPLE_DATA, SAMPLE_KIND_COUNT };

// A range that ran from `first` to `from`, and the branch that ended it: one look-up counts both.
struct step {
    uint64_t first, from, to;
};

static inline uint64_t step_hash(struct step step) {
    uint64_t mixed =
        step.first * 0x9e3779b97f4a7c15U + (step.from ^ step.to << 24) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
}

static inline bool step_equal(struct step a, struct step b) {
    return ((a.first ^ b.first) | (a.from ^ b.from) | (a.to ^ b.to)) == 0;
}

DEFINE_MAP(step_counts, struct step, uint64_t, step_hash, step_equal);

// Each sample is attributed to one address: its newest in code with line tables, or a bare tag.
struct site {
    uint64_t samples, branches, observations;
    struct halves halves; // of its weight
    uint64_t time;        // the weight of the samples that found the thread just here
    bool is_known, lacks_lines;
};

DEFINE_MAP(site_counts, uint64_t, struct site, hash_u64, u64_equal);

enum code_kind { CODE_PLAIN, CODE_WITHOUT_LINES, CODE_IN_KERNEL };

struct time_key {
    uint32_t module; // its index + 1, or 0 for none
    uint32_t kind;   // enum code_kind
};

DEFINE_BYTES_MAP(time_counts, struct time_key, uint64_t);

struct module_drop_key {
    uint64_t module; // its index
    uint64_t reason;
};

DEFINE_BYTES_MAP(module_drop_counts, struct module_drop_key, uint64_t);

// The samples of one kind, of one event. All zero is empty.
struct series {
    uint64_t samples;
    uint64_t weighed, weight; // samples that passed the filters, and the sum of their periods
    uint64_t dropped[DROP_REASON_COUNT];
    struct module_drop_counts module_drops; // dropped too, but in a known module
    struct site_counts sites;
    struct time_counts times,
        tick_times; // of samples that no site has timed, and of the recorder's ticks

    struct step_counts steps;
    struct data_counts data; // the `ip` of traffic is always tagged, if only with a bare tag
    struct stack_counts stacks;
    VECTOR(struct unwinder *) unwinders; // by tag index; null where there is none
};

// By event, then by kind.
DEFINE_VECTOR(series_list, struct series);

static inline struct series *series_slot(struct series_list *list, size_t index) {
    while (list->count <= index)
        VECTOR_APPEND(list);
    return &list->items[index];
}

struct unwinder **series_unwinder(struct series *series, size_t tag_index);

// Adds `from` to `into`, and empties it.
void series_list_absorb(struct series_list *into, struct series_list *from);

void series_list_deinit(struct series_list *list);

static inline void access_total_add(struct access_total *total, struct access_total more) {
    count_add(&total->count, more.count);
    count_add(&total->latency, more.latency);
    count_add(&total->observations, more.observations);
}
