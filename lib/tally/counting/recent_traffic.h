// A small cache in front of the table of traffic.
//
// A burst makes thousands of accesses from a few hundred instructions, all in one thread and one
// address space. Here such an access costs one comparison, and no translation of its address.
#pragma once

#include "perf/sample.h"
#include "tally/counting/series.h"

enum { RECENT_TRAFFIC_BITS = 14 };

struct recent_access {
    uint64_t ip;
    uint32_t shape;   // its size, kind and region
    uint32_t setting; // 0 in an entry that is free
    uint64_t count;
};

struct pending_traffic {
    struct traffic_key key;
    size_t series;
    uint64_t count;
};

// All zero is empty.
struct recent_traffic {
    struct recent_access *entries;
    struct pending_traffic *owners; // in step with them
    VECTOR(struct pending_traffic) evicted;

    // All else that decides an access's key. It gets a new number whenever it changes.
    struct traffic_setting {
        const void *space;
        uint64_t series, tag, pid, tid;
    } setting;
    uint32_t setting_number;
};

void recent_traffic_enter(struct recent_traffic *recent, struct traffic_setting setting,
                          struct series_list *series);

static inline uint32_t access_shape(const struct access *access) {
    return access->size | (uint32_t)access->kind << 16 | (uint32_t)access->region << 24;
}

static inline struct recent_access *recent_traffic_entry(const struct recent_traffic *recent,
                                                         const struct access *access) {
    uint64_t mixed = (access->ip ^ (uint64_t)access_shape(access) << 24) * 0x9e3779b97f4a7c15U;
    return &recent->entries[mixed >> (64 - RECENT_TRAFFIC_BITS)];
}

// False if the access is new here.
static inline bool recent_traffic_count(struct recent_traffic *recent, const struct access *access,
                                        uint64_t weight) {
    struct recent_access *entry = recent_traffic_entry(recent, access);
    if ((entry->ip ^ access->ip) | (entry->shape ^ access_shape(access)) |
        (entry->setting ^ recent->setting_number))
        return false;
    count_add(&entry->count, weight);
    return true;
}

void recent_traffic_add(struct recent_traffic *recent, const struct access *access,
                        struct traffic_key key, uint64_t weight, struct series_list *series);

// Moves every count to its series, and empties the cache.
void recent_traffic_flush(struct recent_traffic *recent, struct series_list *series);

void recent_traffic_deinit(struct recent_traffic *recent);
