// Where an execution's counts came from.
#pragma once

#include "support/containers/vector.h"
#include "support/drop_reason.h"
#include "support/origin.h"

// Every sample is used, or dropped for one reason.
struct account {
    uint64_t samples, used;
    uint64_t dropped[DROP_REASON_COUNT];
};

static inline bool account_is_whole(const struct account *account) {
    uint64_t sum = account->used;
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        count_add(&sum, account->dropped[reason]);
    return sum == account->samples;
}

static inline void account_add(struct account *sum, const struct account *more) {
    count_add(&sum->samples, more->samples);
    count_add(&sum->used, more->used);
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        count_add(&sum->dropped[reason], more->dropped[reason]);
}

// One recording's share in one binary.
struct run {
    uint64_t id;
    const char *method, *event;
    struct account account;
    uint64_t branches, lost;
    uint64_t observations; // independent looks at the binary; 0 if not known
    bool is_latency_filtered;
};

struct time_spent {
    uint64_t recording;
    char *binary;                   // base name, KERNEL_NAME, or empty; the list's owner frees it
    uint64_t amount, without_lines; // in thousandths of a sample; the first includes the second
};

DEFINE_VECTOR(times_spent, struct time_spent);
