#include "analysis/sufficiency.h"

#include "support/split_half.h"

#include <math.h>

static const double tolerated_error = 0.1;

// With few observations the halves may agree by luck, so this many are always taken to be misplaced.
static const double doubtful_observations = 10;

struct sufficiency sufficiency_assess(uint64_t observations, double measured_error) {
    double least_error = doubtful_observations / fmax((double)observations, 1);
    double error = fmin(fmax(measured_error, least_error), 1);
    // Noise falls with the square root of the length.
    double shortfall =
        fmax(pow(measured_error / tolerated_error, 2), least_error / tolerated_error);
    return (struct sufficiency){observations, error, shortfall <= 1, shortfall};
}

static bool has_only_methods(const struct profile *profile, const char *first, const char *second) {
    TABLE_FOR_EACH (run, &profile->tables, runs) {
        struct text method = text_from(names_string(&profile->names, run->method));
        if (!text_is(method, first) && !text_is(method, second))
            return false;
    }
    return true;
}

enum count_origin profile_count_origin(const struct profile *profile) {
    uint64_t used = 0;
    TABLE_FOR_EACH (run, &profile->tables, runs)
        count_add(&used, run->used);
    if (!used)
        return COUNTS_UNKNOWN;
    if (has_only_methods(profile, METHOD_CACHEGRIND, METHOD_CALLGRIND))
        return COUNTS_EXACT;
    return has_only_methods(profile, METHOD_VTUNE, METHOD_VTUNE) ? COUNTS_FUNCTION_TIMES
                                                                 : COUNTS_SAMPLED;
}

// The first release did not count them. Its recorder made up to about this many samples of a burst.
static uint64_t run_observations(const struct profile *profile, const struct run_row *run) {
    enum { SAMPLES_PER_BURST = 100 };
    if (run->observations)
        return run->observations;
    bool has_bursts = run->branches && strstr(names_string(&profile->names, run->event), "-clock");
    return run->used / (has_bursts ? SAMPLES_PER_BURST : 1);
}

bool profile_has_evidence(const struct profile *profile) {
    uint64_t with = 0, without = 0;
    TABLE_FOR_EACH (run, &profile->tables, runs)
        count_add(run->observations ? &with : &without, run->used);
    return with > without;
}

static double measured_error(const struct profile *profile) {
    SCOPED(split_half_deinit) struct split_half split = {0};
    TABLE_FOR_EACH (row, &profile->tables, halves) {
        uint64_t build = hash_combine(row->binary.id, row->build_id.id);
        halves_add(split_half_slot(&split, hash_combine(build, row->address)),
                   (struct halves){{row->first, row->second}});
    }
    return split_half_error(&split);
}

// What split_half_error would be expected to find, if observations fell on functions independently.
static double expected_error(const struct profile *profile, uint64_t observations) {
    double total = 0, spread = 0;
    VECTOR_FOR_EACH (root, &profile->roots)
        total += (double)root->samples->total;
    VECTOR_FOR_EACH (root, &profile->roots) {
        double share = total ? (double)root->samples->total / total : 0;
        spread += sqrt(share * (1 - share));
    }
    return spread / sqrt(2 * M_PI * fmax((double)observations, 1));
}

struct sufficiency profile_sufficiency(const struct profile *profile) {
    uint64_t observations = 0;
    TABLE_FOR_EACH (run, &profile->tables, runs)
        count_add(&observations, run_observations(profile, run));
    return sufficiency_assess(observations, profile_has_evidence(profile)
                                                ? measured_error(profile)
                                                : expected_error(profile, observations));
}

// The share of accesses that go to objects not yet seen is about the share that went to objects
// seen only once (Good and Turing's estimate).
static bool has_seen_nearly_all_objects(const struct profile *profile) {
    enum { FEWEST_ACCESSES = 1000, MOST_MISSED_PERCENT = 1 };
    SCOPED(u64_map_deinit) struct u64_map by_object = {0};
    uint64_t accesses = 0, seen_once = 0;
    TABLE_FOR_EACH (access, &profile->tables, accesses) {
        count_add(u64_map_slot(&by_object, access->object.id), access->count);
        count_add(&accesses, access->count);
    }
    MAP_FOR_EACH (object, &by_object)
        seen_once += object->value == 1;
    return accesses >= FEWEST_ACCESSES && seen_once <= accesses / 100 * MOST_MISSED_PERCENT;
}

// The hottest data always hits the cache, so a filter for slow loads never sees it.
bool profile_shows_cold_data(const struct profile *profile) {
    TABLE_FOR_EACH (run, &profile->tables, runs)
        if (run->latency_filtered)
            return false;
    return profile_sufficiency(profile).is_enough && has_seen_nearly_all_objects(profile);
}
