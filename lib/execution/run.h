// Where an execution's counts came from.
#pragma once

#include "support/drop_reason.h"

#include <stdint.h>

// Every sample is used, or dropped for one reason.
struct account {
    uint64_t samples, used;
    uint64_t dropped[DROP_REASON_COUNT];
};

// One recording's share in one binary.
struct run {
    uint64_t id;
    const char *method, *event;
    struct account account;
    uint64_t branches, lost;
};
