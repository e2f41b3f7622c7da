// Judges a speed-up from pairs of timings, in a way that allows a look after every pair.
//
// The order within each pair is random. So if the commands are equally fast, each pair is a fair coin,
// whatever the machine does meanwhile. A gambler who bets on the side that has won more so far can
// then multiply a stake by 100, at any time at all, in at most 1 case of 100. The interval holds
// every speed-up against which that gambler has failed.
#pragma once

#include "support/containers/vector.h"

DEFINE_VECTOR(measurements, double);

enum verdict_of_speed { SPEED_UNCLEAR, SPEED_FASTER, SPEED_SLOWER };

struct speedup {
    double median, low, high;
    enum verdict_of_speed verdict;
    bool has_interval;  // with too few pairs, `low` and `high` only span what was seen, and 1
    bool is_negligible; // the whole interval is within 1% of no change
};

// Each ratio is the old time over the new. There must be one. Sorts them.
struct speedup speedup_of(struct measurements *ratios);

double measurements_median(struct measurements *values);
