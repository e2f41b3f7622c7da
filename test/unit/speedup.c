// RUN: %unit/speedup
#include "analysis/speedup.h"
#include "support/hash.h"
#include "unit/unit.h"

enum { CONTESTS = 400, MOST_PAIRS = 300 };

// A time with a long tail, as on a busy machine.
static double noisy_time(uint64_t *seed) {
    double even = (double)(hash_u64(++*seed) >> 11) * 0x1p-53;
    return 1 + 0.1 * even + (even > 0.9) * 10 * (even - 0.9);
}

// How many contests end in each verdict, when each stops at its first clear one.
static void hold_contests(double true_speedup, unsigned verdicts[3], unsigned *covered) {
    uint64_t seed = 0;
    for (int contest = 0; contest < CONTESTS; contest++) {
        SCOPED(vector_deinit) struct measurements ratios = {0};
        struct speedup found = {0};
        while (ratios.count < MOST_PAIRS && found.verdict == SPEED_UNCLEAR) {
            double old = true_speedup * noisy_time(&seed);
            VECTOR_PUSH(&ratios, old / noisy_time(&seed));
            found = speedup_of(&ratios);
        }
        verdicts[found.verdict]++;
        *covered += found.low <= true_speedup && true_speedup <= found.high;
    }
}

UNIT_TEST(equal_commands_stay_unclear_although_every_pair_is_judged) {
    unsigned verdicts[3] = {0}, covered = 0;
    hold_contests(1, verdicts, &covered);
    assert_in_range(verdicts[SPEED_UNCLEAR], CONTESTS * 98 / 100, CONTESTS);
}

UNIT_TEST(a_gain_smaller_than_the_noise_is_found_and_covered) {
    unsigned verdicts[3] = {0}, covered = 0;
    hold_contests(1.04, verdicts, &covered);
    assert_int_equal(verdicts[SPEED_FASTER], CONTESTS);
    assert_in_range(covered, CONTESTS * 98 / 100, CONTESTS);
}

UNIT_MAIN(cmocka_unit_test(equal_commands_stay_unclear_although_every_pair_is_judged),
          cmocka_unit_test(a_gain_smaller_than_the_noise_is_found_and_covered))
