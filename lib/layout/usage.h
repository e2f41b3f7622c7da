// What a profile's accesses add up to for each object: the input of every decision about data.
#pragma once

#include "layout/plan.h"

struct usage {
    uint64_t key;
    uint64_t size;
    uint64_t accesses, reads, writes; // an update is one access, and both a read and a write
    bool is_writable;
    enum sharing sharing;
    uint64_t owner; // objects may share a line only if this is the same; 0 if threads don't matter
};

struct usages {
    VECTOR_FIELDS(struct usage);
    struct u64_map by_key; // index + 1
};

// One usage for each named object and literal, and one for the nameless tables of each function.
void usages_collect(struct usages *usages, const struct profile *profile);
void usages_deinit(struct usages *usages);

// Null for an object that cannot be placed, such as the rest of a section.
struct usage *usages_find(const struct usages *usages, const struct profile *profile,
                          struct name object);

// Sets `sharing` and `owner`.
void usages_find_owners(struct usages *usages, const struct profile *profile);

// Appends the touched objects, in the order that they should have in memory, to `plan->hot`.
void usages_rank(const struct usages *usages, const struct profile *profile, struct plan *plan);
