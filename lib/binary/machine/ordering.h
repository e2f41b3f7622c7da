// The x86-64 instructions that order a thread's accesses.
#pragma once

#include "binary/binary.h"

// Whether the straight code from `first` to `last` keeps earlier stores ahead of later loads.
bool binary_has_fence_within(struct binary *binary, uint64_t first, uint64_t last);

// A lock is taken by an exchange. Counters, and so barriers, add instead.
enum exchange { EXCHANGE_NONE, EXCHANGE_PLAIN, EXCHANGE_IF_FREE };

enum exchange binary_exchange_at(struct binary *binary, uint64_t address);
