#include "analysis/time_shares.h"

#include "analysis/sufficiency.h"

#include <math.h>

struct share_key {
    uint32_t place;
    struct name binary;
};

DEFINE_BYTES_MAP(share_amounts, struct share_key, uint64_t);

static void add_amount(struct share_amounts *amounts, enum time_place place, struct name binary,
                       uint64_t amount) {
    if (amount)
        count_add(share_amounts_slot(amounts, (struct share_key){place, binary}), amount);
}

static struct share_amounts sum_by_place(const struct profile *profile) {
    SCOPED(u64_map_deinit) struct u64_map profiled = {0};
    TABLE_FOR_EACH (run, &profile->tables, runs)
        u64_map_slot(&profiled, run->binary.id);
    struct share_amounts amounts = {0};
    TABLE_FOR_EACH (row, &profile->tables, times) {
        uint64_t without_lines = min_u64(row->without_lines, row->amount);
        if (!row->binary.id) {
            add_amount(&amounts, TIME_UNKNOWN_CODE, row->binary, row->amount);
        } else if (strcmp(names_string(&profile->names, row->binary), KERNEL_NAME) == 0) {
            add_amount(&amounts, TIME_KERNEL, (struct name){0}, row->amount);
        } else if (u64_map_find(&profiled, row->binary.id)) {
            add_amount(&amounts, TIME_PROGRAM, row->binary, row->amount - without_lines);
            add_amount(&amounts, TIME_WITHOUT_LINES, row->binary, without_lines);
        } else {
            add_amount(&amounts, TIME_LIBRARY, row->binary, row->amount);
        }
    }
    return amounts;
}

static int largest_first(const void *left, const void *right) {
    const struct time_share *a = left, *b = right;
    if (a->share != b->share)
        return COMPARE(b->share, a->share);
    return a->place != b->place ? COMPARE(a->place, b->place) : strcmp(a->binary, b->binary);
}

struct time_shares time_shares_of(const struct profile *profile) {
    SCOPED(share_amounts_deinit) struct share_amounts amounts = sum_by_place(profile);
    uint64_t total = 0, by_place[TIME_PLACE_COUNT] = {0};
    MAP_FOR_EACH (entry, &amounts) {
        count_add(&by_place[entry->key.place], entry->value);
        count_add(&total, entry->value);
    }
    struct time_shares shares = {0};
    if (!total || !profile_has_evidence(profile))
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
