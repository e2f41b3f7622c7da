#include "tally/counts.h"

#include "tally/unwinder.h"

void counts_deinit(struct counts *counts) {
    range_counts_deinit(&counts->ranges);
    branch_counts_deinit(&counts->branches);
    u64_map_deinit(&counts->ips);
    access_counts_deinit(&counts->accesses);
    traffic_counts_deinit(&counts->traffic);
    pair_counts_deinit(&counts->pairs);
    vector_deinit(&counts->calls);
    context_counts_free(TAKE(counts->contexts));
}
