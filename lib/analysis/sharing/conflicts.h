// Finds the objects that threads of one process compete for.
//
// Two accesses conflict if different threads made them on one cache line and one is a write. The
// sharing is true where they touch the same bytes, and false where the other thread's bytes are
// ones that this thread never touches. An access weighs the lesser of its own count and that of its
// rivals, so that one stray read by a main thread does not hide a real fight.
#pragma once

#include "profile/profile.h"

enum conflict_kind {
    CONFLICT_TRUE,
    CONFLICT_WITHIN,  // false sharing between parts of one object
    CONFLICT_BETWEEN, // false sharing with a neighbour
    CONFLICT_KIND_COUNT
};

// All of one object's conflicts of one kind.
struct conflict {
    enum conflict_kind kind;
    uint64_t weight;
    const struct access_row *own, *rival; // the heaviest pair; null if the weight is 0

    // These two are for sharing_of to set.
    bool is_established; // enough samples show it to act on
    bool is_pressing;    // and it is a fair part of the accesses examined
};

DEFINE_VECTOR(conflict_list, struct conflict);

// In no order. On the heap, all objects of one type count as one. Points into `profile`.
struct conflict_list conflicts_find(const struct profile *profile, bool on_heap);
