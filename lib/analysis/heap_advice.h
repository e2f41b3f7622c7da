// Whether another allocator, or huge pages, are worth trying.
#pragma once

#include "profile/profile.h"

struct heap_advice {
    uint64_t examined;      // accesses; 0 if the profile knows nothing of the heap
    double allocator_share; // of the taken branches, which stand in for time; negative if not known
    uint64_t pages;         // the most that one process was seen to touch
    bool may_gain_from_allocator, may_gain_from_huge_pages;
};

struct heap_advice heap_advice_of(const struct profile *profile);
