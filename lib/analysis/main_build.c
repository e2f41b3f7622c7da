#include "analysis/main_build.h"

struct name profile_main_build(const struct profile *profile) {
    SCOPED(u64_map_deinit) struct u64_map samples = {0};
    TABLE_FOR_EACH (placement, &profile->tables, placements)
        u64_map_slot(&samples, placement->build_id.id);
    TABLE_FOR_EACH (run, &profile->tables, runs)
        if (u64_map_find(&samples, run->build_id.id))
            count_add(u64_map_slot(&samples, run->build_id.id), run->used);
    const struct u64_map_entry *best = NULL;
    MAP_FOR_EACH (build, &samples)
        if (!best || build->value > best->value ||
            (build->value == best->value &&
             names_compare(&profile->names, (struct name){build->key}, (struct name){best->key}) <
                 0))
            best = build;
    return (struct name){best ? best->key : 0};
}
