#include "support/split_half.h"

// A sample gives one address here, but tells of the code around it too.
enum { STRETCH_BYTES = 256 };

void split_half_add(struct split_half *split, uint64_t address, struct halves more) {
    halves_add(split_half_slot(split, align_down(address, STRETCH_BYTES)), more);
}

// Integer sums keep the order of the map from changing the result.
double split_half_error(const struct split_half *split) {
    enum { PARTS = 1 << 30 };
    uint64_t totals[2] = {0}, distance = 0;
    MAP_FOR_EACH (entry, split)
        for (int half = 0; half < 2; half++)
            count_add(&totals[half], entry->value.weights[half]);
    if (!totals[0] || !totals[1])
        return 1;
    MAP_FOR_EACH (entry, split) {
        double excess = (double)entry->value.weights[0] / (double)totals[0] -
                        (double)entry->value.weights[1] / (double)totals[1];
        distance += excess > 0 ? (uint64_t)(excess * PARTS) : 0;
    }
    return (double)distance / PARTS / 2;
}
