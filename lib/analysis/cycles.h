// Finds the critical cycles among the locations that threads share, and names them as litmus tests
// are named. The method is from Alglave, Maranget and Tautschnig, "Herding Cats" (2014).
//
// A cycle passes through up to four threads. In each it takes two accesses to different locations,
// in program order, or a single write. It goes on to the next thread on the same location, with a
// write on at least one side. Samples show the order within a thread, but not between threads, so a
// cycle is a pattern that could occur.
#pragma once

#include "profile/profile.h"

enum { MOST_CYCLE_THREADS = 4, CYCLE_NAME_SIZE = 3 * MOST_CYCLE_THREADS };

struct cycle_part {
    struct shared_event first, second; // the second is all zero after a single write
    bool is_fenced, is_looped;         // every time that it was seen
    uint64_t count;
};

struct cycle {
    char name[CYCLE_NAME_SIZE];
    struct cycle_part parts[MOST_CYCLE_THREADS]; // from the one that the name starts with
    size_t part_count;
    bool x86_may_reorder, arm_may_reorder;
    bool is_looped;
    uint64_t count; // of its rarest part
};

struct cycle_analysis {
    VECTOR(struct cycle) cycles; // the plainest first; one for each name and set of objects
    uint64_t locations, guarded_locations;
    bool is_cut_short; // there was too much to search
};

struct cycle_analysis cycles_of(const struct profile *profile);

static inline const struct shared_event *cycle_part_last(const struct cycle_part *part) {
    return part->second.address ? &part->second : &part->first;
}

// The edge from one thread's last access to the next thread's first.
static inline const char *cycle_edge_name(const struct cycle_part *from,
                                          const struct cycle_part *to) {
    return !cycle_part_last(from)->is_write ? "Fre" : to->first.is_write ? "Wse" : "Rfe";
}

// "W", "WR" and so on.
const char *cycle_part_kinds(const struct cycle_part *part);
