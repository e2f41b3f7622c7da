#include "analysis/speedup.h"

#include <math.h>

static const double winning_factor = 100, negligible_change = 0.01;

static int real_compare(const void *left, const void *right) {
    return COMPARE(*(const double *)left, *(const double *)right);
}

double measurements_median(struct measurements *values) {
    VECTOR_SORT(values, real_compare);
    return (values->items[(values->count - 1) / 2] + values->items[values->count / 2]) / 2;
}

// The logarithm of the stake after so many tosses of each side, betting by Jeffreys's rule.
static double winnings(double heads, double tails) {
    return lgamma(heads + 0.5) + lgamma(tails + 0.5) - lgamma(heads + tails + 1) - log(M_PI) +
           (heads + tails) * M_LN2;
}

struct speedup speedup_of(struct measurements *ratios) {
    struct speedup speedup = {.median = measurements_median(ratios)};
    size_t count = ratios->count, excluded = 0;
    while (2 * excluded < count &&
           winnings((double)excluded, (double)(count - excluded)) >= log(winning_factor))
        excluded++;
    speedup.has_interval = excluded;
    speedup.low = excluded ? ratios->items[excluded - 1] : fmin(ratios->items[0], 1);
    speedup.high = excluded ? ratios->items[count - excluded] : fmax(ratios->items[count - 1], 1);
    speedup.verdict = speedup.low > 1    ? SPEED_FASTER
                      : speedup.high < 1 ? SPEED_SLOWER
                                         : SPEED_UNCLEAR;
    speedup.is_negligible =
        excluded && speedup.low > 1 - negligible_change && speedup.high < 1 + negligible_change;
    return speedup;
}
