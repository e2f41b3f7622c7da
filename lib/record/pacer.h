// Decides when to sample, so that sampling costs the program a set share of its time.
#pragma once

#include "support/base.h"

struct pacer {
    double overhead;  // as a fraction
    double mean_cost; // of a round, in nanoseconds
    unsigned rounds;
    unsigned short random[3];
};

struct pacer pacer_make(double overhead, uint64_t seed);

// Takes in what one round of sampling has cost.
void pacer_charge(struct pacer *pacer, uint64_t cost);

// The mean time between rounds, which is the time that a sample stands for.
uint64_t pacer_period(const struct pacer *pacer);

// The time until the next round. It varies, so as not to fall into step with the program.
uint64_t pacer_next_delay(struct pacer *pacer);

// A random number between 0 and 1.
double pacer_draw(struct pacer *pacer);
