#include "analysis/builds.h"

static struct u64_map count_samples(const struct profile *profile) {
    struct u64_map samples = {0};
    TABLE_FOR_EACH (run, &profile->tables, runs)
        count_add(u64_map_slot(&samples, run->build_id.id), run->used);
    return samples;
}

static bool is_more_sampled(const struct profile *profile, struct u64_map *samples, struct name a,
                            struct name b) {
    uint64_t of_a = *u64_map_slot(samples, a.id), of_b = *u64_map_slot(samples, b.id);
    return of_a != of_b ? of_a > of_b : names_compare(&profile->names, a, b) < 0;
}

struct name profile_main_build(const struct profile *profile) {
    SCOPED(u64_map_deinit) struct u64_map samples = count_samples(profile);
    const struct placement_row *best = NULL;
    TABLE_FOR_EACH (row, &profile->tables, placements)
        if (!best || is_more_sampled(profile, &samples, row->build_id, best->build_id))
            best = row;
    return best ? best->build_id : (struct name){0};
}

struct placement_map profile_placements(const struct profile *profile) {
    SCOPED(u64_map_deinit) struct u64_map samples = count_samples(profile);
    struct placement_map chosen = {0};
    TABLE_FOR_EACH (row, &profile->tables, placements) {
        const struct placement_row *best = placement_map_find(&chosen, row->object);
        if (!best || is_more_sampled(profile, &samples, row->build_id, best->build_id))
            *placement_map_slot(&chosen, row->object) = *row;
    }
    return chosen;
}
