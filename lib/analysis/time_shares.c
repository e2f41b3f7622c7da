#include "analysis/time_shares.h"

#include <math.h>

struct share_key {
    uint32_t place;
    struct name binary;
};

DEFINE_BYTES_MAP(share_amounts, struct share_key, uint64_t);

static enum time_place place_of(const struct time_row *row, const struct u64_map *profiled) {
    if (row->kind == CODE_IN_KERNEL)
        return TIME_KERNEL;
    if (!row->binary.id)
        return TIME_UNKNOWN_CODE;
    if (row->kind == CODE_UNREAD || !u64_map_find(profiled, row->binary.id))
        return TIME_LIBRARY;
    return row->kind == CODE_WITH_LINES ? TIME_PROGRAM : TIME_WITHOUT_LINES;
}

static int largest_first(const void *left, const void *right) {
    const struct time_share *a = left, *b = right;
    if (a->share != b->share)
        return COMPARE(b->share, a->share);
    return a->place != b->place ? COMPARE(a->place, b->place) : strcmp(a->binary, b->binary);
}

struct time_shares time_shares_of(const struct profile *profile) {
    SCOPED(u64_map_deinit) struct u64_map profiled = {0};
    TABLE_FOR_EACH (run, &profile->tables, runs)
        u64_map_slot(&profiled, run->binary.id);
    SCOPED(share_amounts_deinit) struct share_amounts amounts = {0};
    uint64_t total = 0, by_place[TIME_PLACE_COUNT] = {0};
    TABLE_FOR_EACH (row, &profile->tables, times) {
        struct share_key key = {place_of(row, &profiled), row->binary};
        count_add(share_amounts_slot(&amounts, key), row->amount);
        count_add(&by_place[key.place], row->amount);
        count_add(&total, row->amount);
    }
    struct time_shares shares = {0};
    if (!total)
        return shares;
    MAP_FOR_EACH (entry, &amounts)
        VECTOR_PUSH(&shares, (struct time_share){entry->key.place,
                                                 names_string(&profile->names, entry->key.binary),
                                                 (double)entry->value / (double)total});
    VECTOR_SORT(&shares, largest_first);
    for (int place = 0; place < TIME_PLACE_COUNT; place++)
        shares.by_place[place] = (double)by_place[place] / (double)total;
    double program = shares.by_place[TIME_PROGRAM];
    shares.is_mostly_program = program >= 0.9;
    shares.is_mostly_libraries = shares.by_place[TIME_LIBRARY] > 0.5;
    shares.greatest_speedup = program < 1 ? 1 / (1 - program) : INFINITY;
    return shares;
}
