#include "layout/plan.h"
#include "passes.h"

void find_threshold(const struct plan *plan, uint32_t cutoff, uint64_t *least_count,
                    uint64_t *lines) {
    VECTOR_FOR_EACH (threshold, &plan->thresholds) {
        if (threshold->cutoff != cutoff)
            continue;
        *least_count = threshold->least_count;
        *lines = threshold->lines;
    }
}
