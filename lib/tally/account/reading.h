// One recording, from the end of its scan until its counts have gone to the candidates.
#pragma once

#include "tally/counting/series.h"
#include "tally/spaces/catalog.h"

enum series_use {
    SERIES_OTHER_EVENT,
    SERIES_NO_BRANCHES, // of the event whose branch stacks were chosen
    SERIES_CODE,
    SERIES_DATA, // its instructions count only if nothing else samples the binary's code
};

// What one recording gave one module, by the index of its tag.
struct module_use {
    uint64_t used, branches, observations;
    bool is_refused;
};

struct reading {
    struct catalog *catalog;
    struct recording *recording;
    struct series_list series;
    uint64_t id;      // a hash of its samples
    uint64_t part_id; // and of the filters, if there are any
    bool has_kernel_mapping;

    VECTOR(enum series_use) uses; // by series
    enum sample_kind kind;        // the best among those used
    const char *event;            // of that kind

    struct module_use *module_uses;
    struct account account;
};

static inline enum sample_kind series_kind(size_t index) {
    return index % SAMPLE_KIND_COUNT;
}

static inline bool reading_uses(const struct reading *reading, size_t series) {
    return reading->uses.items[series] >= SERIES_CODE;
}

static inline struct module *reading_module(const struct reading *reading, uint64_t tagged) {
    return reading->catalog->tagged.items[tag_index(tagged)];
}

// The steps, in order.
MUST_USE struct error *reading_choose_events(struct reading *reading);
void reading_verify_modules(struct reading *reading);
void reading_transfer(struct reading *reading);
void reading_keep_evidence(struct reading *reading, struct times_spent *times);
