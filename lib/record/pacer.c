#include "record/pacer.h"

#include "record/clock.h"

#include <stdlib.h>

// The rate follows costs slowly, since tools that ignore periods take every sample as equal.
enum { REMEMBERED_ROUNDS = 64, FIRST_GUESS = 60 * MICROSECOND };

// A round in which the recorder lost its processor must not silence it for long.
enum { MOST_COST_RATIO = 8 };

// The overhead is a limit, and a pause also leaves the thread's caches colder.
static const double allowance_used = 0.9;

struct pacer pacer_make(double overhead, uint64_t seed) {
    return (struct pacer){.overhead = overhead * allowance_used,
                          .mean_cost = FIRST_GUESS,
                          .rounds = 1,
                          .random = {seed, seed >> 16, seed >> 32}};
}

void pacer_charge(struct pacer *pacer, uint64_t cost) {
    cost = min_u64(cost, (uint64_t)(MOST_COST_RATIO * pacer->mean_cost));
    pacer->rounds += pacer->rounds < REMEMBERED_ROUNDS;
    pacer->mean_cost += ((double)cost - pacer->mean_cost) / pacer->rounds;
}

uint64_t pacer_period(const struct pacer *pacer) {
    return (uint64_t)(pacer->mean_cost / pacer->overhead);
}

uint64_t pacer_next_delay(struct pacer *pacer) {
    return (uint64_t)((double)pacer_period(pacer) * (0.25 + 1.5 * pacer_draw(pacer)));
}

double pacer_draw(struct pacer *pacer) {
    return erand48(pacer->random);
}
