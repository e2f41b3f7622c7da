#include "generate/density.h"

#include "profile/summary.h"

struct mass {
    uint64_t samples, lines;
};

static void weigh(const struct samples *samples, struct mass *mass) {
    mass->lines += samples->lines.count;
    VECTOR_FOR_EACH (line, &samples->lines)
        mass->samples = saturating_add(mass->samples, line->count);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        weigh(inlinee->samples, mass);
}

static double density_of(const struct mass *mass) {
    return (double)mass->samples / (double)mass->lines;
}

static int denser_first(const void *left, const void *right) {
    return COMPARE(density_of(right), density_of(left));
}

double profile_density(const struct profile *profile, uint32_t cutoff) {
    SCOPED(vector_deinit) VECTOR(struct mass) functions = {0};
    uint64_t total = 0, taken = 0;
    VECTOR_FOR_EACH (root, &profile->roots) {
        struct mass mass = {0};
        weigh(root->samples, &mass);
        if (mass.lines)
            VECTOR_PUSH(&functions, mass);
        total = saturating_add(total, mass.samples);
    }
    VECTOR_SORT(&functions, denser_first);
    double density = 0;
    VECTOR_FOR_EACH (function, &functions) {
        if ((float)taken >= (float)total * (float)cutoff / SUMMARY_SCALE)
            break;
        taken = saturating_add(taken, function->samples);
        density = density_of(function);
    }
    return density;
}
