#include "analysis/sufficiency.h"

#include <math.h>

static const double tolerated_error = 0.1;

// However well the halves agree, a phase that takes this many observations' share of the time may
// be thin in both.
static const double unseen_observations = 10;

struct sufficiency sufficiency_assess(uint64_t observations, double measured_error) {
    double unseen = unseen_observations / fmax((double)observations, 1);
    double error = fmin(fmax(measured_error, unseen), 1);
    // Noise falls with the square root of the length.
    double shortfall = fmax(pow(measured_error / tolerated_error, 2), unseen / tolerated_error);
    return (struct sufficiency){observations, error, shortfall <= 1, shortfall};
}
