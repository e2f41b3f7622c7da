// Keeps what a recording says beyond its counts: how steady they are, and where the time went.
#include "support/io/file.h"
#include "tally/account/reading.h"

// Amounts are kept in these parts of a sample, which are fine enough for any share.
static const double parts_per_sample = 1000;

static uint64_t in_parts(uint64_t weight, double samples_per_weight) {
    double parts = (double)weight * samples_per_weight * parts_per_sample + 0.5;
    return parts < 0x1p63 ? (uint64_t)parts : (uint64_t)1 << 63;
}

// A series speaks for the code if it was chosen to, or if no series was.
static bool describes_code(const struct reading *reading, size_t index) {
    return reading->uses.items[index] == (reading->kind == SAMPLE_DATA ? SERIES_DATA : SERIES_CODE);
}

static void add_halves(struct reading *reading, const struct series *series) {
    double scale = (double)series->weighed / (double)max_u64(series->weight, 1);
    MAP_FOR_EACH (entry, &series->sites) {
        struct module_use *module_use = &reading->module_uses[tag_index(entry->key)];
        const uint64_t *weights = entry->value.halves.weights;
        if (module_use->is_refused || !entry->value.samples)
            continue;
        count_add(&module_use->observations, entry->value.observations);
        split_half_add(&reading_module(reading, entry->key)->candidate->target.halves,
                       entry->key - tag_of(entry->key),
                       (struct halves){{in_parts(weights[0], scale), in_parts(weights[1], scale)}});
    }
}

// Time in another build must not pass for time in the one that is profiled.
static char *name_place(const struct reading *reading, struct time_key key) {
    if (!key.module)
        return xstrdup(key.kind == CODE_IN_KERNEL ? KERNEL_NAME : "");
    const struct module *module = reading->catalog->modules.items[key.module - 1];
    bool is_other_build =
        module->candidate ? module->refusal != NULL : module->reason == DROP_WRONG_BUILD;
    if (module->candidate && !reading->module_uses[tag_index(module->tag)].is_refused)
        return xstrdup(module->candidate->target.name);
    return xasprintf("%s%s", path_base(module->path), is_other_build ? " (another build)" : "");
}

static void add_series_times(const struct reading *reading, const struct series *series,
                             struct time_counts *sums) {
    bool has_ticks = series->tick_times.count;
    const struct time_counts *times = has_ticks ? &series->tick_times : &series->times;
    MAP_FOR_EACH (entry, times)
        count_add(time_counts_slot(sums, entry->key), entry->value);
    if (has_ticks)
        return;
    MAP_FOR_EACH (site, &series->sites) {
        struct time_key key = {reading_module(reading, site->key)->index + 1, CODE_PLAIN};
        count_add(time_counts_slot(sums, key), site->value.time);
    }
}

static void add_times(const struct reading *reading, struct times_spent *times) {
    SCOPED(time_counts_deinit) struct time_counts sums = {0};
    uint64_t samples = 0, total = 0;
    for (size_t i = 0; i < reading->series.count; i++) {
        const struct series *series = &reading->series.items[i];
        if (reading->uses.items[i] != SERIES_CODE && reading->uses.items[i] != SERIES_NO_BRANCHES)
            continue;
        count_add(&samples, series->weighed);
        add_series_times(reading, series, &sums);
    }
    MAP_FOR_EACH (entry, &sums)
        count_add(&total, entry->value);
    MAP_FOR_EACH (entry, &sums) {
        uint64_t amount = in_parts(entry->value, (double)samples / (double)max_u64(total, 1));
        if (amount)
            VECTOR_PUSH(times, (struct time_spent){
                                   reading->part_id, name_place(reading, entry->key), amount,
                                   entry->key.kind == CODE_WITHOUT_LINES ? amount : 0});
    }
}

void reading_keep_evidence(struct reading *reading, struct times_spent *times) {
    for (size_t i = 0; i < reading->series.count; i++)
        if (describes_code(reading, i))
            add_halves(reading, &reading->series.items[i]);
    add_times(reading, times);
}
