#include "hearth/timing.h"

#include "record/clock.h"
#include "support/hash.h"

enum { USUAL_SECONDS = 20, USUAL_LEAST_PAIRS = 20, USUAL_MOST_PAIRS = 300 };

struct timings {
    struct measurements ratios, seconds[2], cpu_seconds[2];
};

static void timings_deinit(struct timings *timings) {
    vector_deinit(&timings->ratios);
    for (int side = 0; side < 2; side++) {
        vector_deinit(&timings->seconds[side]);
        vector_deinit(&timings->cpu_seconds[side]);
    }
}

static struct error *time_pair(const struct contest *contest, struct timings *timings,
                               struct contest_result *result) {
    int first = (int)(hash_u64(clock_now()) & 1);
    for (int turn = 0; turn < 2; turn++) {
        int side = first ^ turn;
        struct process_cost cost;
        if (contest->prepare)
            TRY(contest->prepare(contest->context, side));
        TRY(process_run((struct process_job){contest->titles[side],
                                             SHELL_COMMAND(contest->commands[side]),
                                             .drops_output = true},
                        &cost));
        VECTOR_PUSH(&timings->seconds[side], cost.seconds);
        VECTOR_PUSH(&timings->cpu_seconds[side], cost.cpu_seconds);
        result->costs[side].peak_bytes = max_u64(result->costs[side].peak_bytes, cost.peak_bytes);
    }
    VECTOR_PUSH(&timings->ratios,
                *VECTOR_LAST(&timings->seconds[0]) / *VECTOR_LAST(&timings->seconds[1]));
    return NULL;
}

static bool is_over(const struct contest *contest, const struct contest_result *result,
                    double elapsed) {
    if (contest->pairs)
        return result->pairs == contest->pairs;
    if (result->speedup.verdict != SPEED_UNCLEAR || result->speedup.is_negligible)
        return true;
    if (contest->seconds)
        return elapsed >= contest->seconds;
    return result->pairs == USUAL_MOST_PAIRS ||
           (elapsed >= USUAL_SECONDS && result->pairs >= USUAL_LEAST_PAIRS);
}

struct error *contest_run(const struct contest *contest, struct contest_result *result) {
    SCOPED(timings_deinit) struct timings timings = {0};
    *result = (struct contest_result){0};
    uint64_t start = clock_now();
    do {
        TRY(time_pair(contest, &timings, result));
        result->speedup = speedup_of(&timings.ratios);
        result->pairs++;
    } while (!is_over(contest, result, (double)(clock_now() - start) / SECOND));
    for (int side = 0; side < 2; side++) {
        result->costs[side].seconds = measurements_median(&timings.seconds[side]);
        result->costs[side].cpu_seconds = measurements_median(&timings.cpu_seconds[side]);
    }
    return NULL;
}

char *contest_describe(const struct contest_result *result, const char *subject,
                       const char *other) {
    const struct speedup *speedup = &result->speedup;
    SCOPED(freep) char *figures =
        speedup->has_interval ? xasprintf("99%% interval %.3f to %.3f, from %zu pairs",
                                          speedup->low, speedup->high, result->pairs)
                              : xasprintf("too few pairs for an interval: %zu", result->pairs);
    if (speedup->verdict != SPEED_UNCLEAR)
        return xasprintf("%s is %s: %.3f times as fast as %s (%s).", subject,
                         speedup->verdict == SPEED_FASTER ? "faster" : "slower", speedup->median,
                         other, figures);
    return xasprintf("%s is not clearly faster or slower: %.3f times as fast as %s (%s). %s",
                     subject, speedup->median, other, figures,
                     speedup->is_negligible ? "Any difference is below 1%."
                                            : "More pairs, in a longer --time, may settle it.");
}

void contest_set_json(json_object *object, const struct contest_result *result) {
    static const char *const verdicts[] = {"unclear", "faster", "slower"};
    json_set_real(object, "speedup", result->speedup.median);
    json_set_real(object, "low", result->speedup.low);
    json_set_real(object, "high", result->speedup.high);
    json_set_string(object, "verdict", verdicts[result->speedup.verdict]);
    json_set_count(object, "pairs", result->pairs);
}
