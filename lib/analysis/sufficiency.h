// Whether there are enough samples. This is the only rule for it.
#pragma once

#include "support/base.h"

struct sufficiency {
    uint64_t observations; // independent looks at the program: bursts, or perf's samples
    double error;          // the share of the counts that would still move with more of them
    bool is_enough;
    double shortfall; // how many times as long a recording would be enough; 1 or less if it is
};

// `measured_error` is as split_half_error gives it.
struct sufficiency sufficiency_assess(uint64_t observations, double measured_error);
