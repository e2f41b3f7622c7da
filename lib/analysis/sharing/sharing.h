// How threads share objects. The plugin and the report both take their verdicts from here.
//
// The two act on different amounts of evidence. Needless padding costs a few bytes, so one sampled
// write is reason enough for it, and so is a doubt. Advice to edit the source needs a conflict that
// is established.
#pragma once

#include "analysis/sharing/conflicts.h"

enum sharing {
    SHARING_NONE,       // constant, read by many and written by none, or in a program of one thread
    SHARING_ONE_THREAD, // one thread alone uses it
    SHARING_CONTENDED,  // threads pass it between them
    SHARING_WITHIN,     // an established conflict between its own parts, which no order can mend
};

struct shared_object {
    struct name object; // on the heap, a type
    bool is_on_heap;
    enum sharing sharing;
    uint64_t user;   // for SHARING_ONE_THREAD: alike for objects that one thread uses in one way
    bool is_written; // a sample shows it
    struct conflict conflicts[CONFLICT_KIND_COUNT];
};

struct sharing_analysis {
    VECTOR(struct shared_object) objects; // in no order; those that threads matter to
    bool sees_stores; // as a timer does, but not hardware that samples loads alone

    VECTOR(struct shared_object) heap_objects; // those with a conflict; stacks count as heap here

    // Outside static data, only the accesses of some samples are examined.
    uint64_t accesses, traced_accesses, unexamined_accesses;
};

// Points into `profile`. An object's neighbours are those in the most sampled build that has it.
struct sharing_analysis sharing_of(const struct profile *profile);
void sharing_deinit(struct sharing_analysis *analysis);

// The weight of an object's worst kind of conflict.
uint64_t shared_object_weight(const struct shared_object *object);
