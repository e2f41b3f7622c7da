// Finds the static objects that threads of one process compete for.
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

struct conflict {
    uint64_t weight;                      // of all conflicts of this kind
    const struct access_row *own, *rival; // the heaviest pair; null if the weight is 0
};

struct shared_object {
    struct name object;
    struct conflict conflicts[CONFLICT_KIND_COUNT];
};

DEFINE_VECTOR(shared_objects, struct shared_object);

// In no order: every object with a conflict, and any other that one thread writes and another
// touches. Neighbours are those of `build`. Points into `profile`.
struct shared_objects contention_find(const struct profile *profile, struct name build);
