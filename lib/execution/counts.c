#include "execution/counts.h"

void data_counts_deinit(struct data_counts *data) {
    access_counts_deinit(&data->accesses);
    traffic_counts_deinit(&data->traffic);
    pair_counts_deinit(&data->pairs);
    traces_deinit(&data->traces);
}

void context_counts_free(struct context_counts *contexts) {
    if (!contexts)
        return;
    stack_tree_deinit(&contexts->stacks);
    stack_span_counts_deinit(&contexts->ranges);
    stack_span_counts_deinit(&contexts->branches);
    free(contexts);
}

void counts_deinit(struct counts *counts) {
    range_counts_deinit(&counts->ranges);
    branch_counts_deinit(&counts->branches);
    u64_map_deinit(&counts->ips);
    context_counts_free(TAKE(counts->contexts));
    stack_counts_deinit(&counts->stacks);
    data_counts_deinit(&counts->data);
}
