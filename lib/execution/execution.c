#include "execution/execution.h"

#include "execution/prefetch.h"
#include "execution/timer.h"

// Both of these sort before they check, so that the look-ups stay in the cache.
static struct spans checked_ranges(struct binary *binary, const struct range_counts *counts) {
    struct spans ranges = {0};
    MAP_FOR_EACH (entry, counts)
        VECTOR_PUSH(&ranges, (struct span){entry->key.first, entry->key.last, entry->value});
    spans_sort(&ranges);
    size_t kept = 0;
    VECTOR_FOR_EACH (range, &ranges)
        if (range->count && binary_runs_straight(binary, range->from, range->to))
            ranges.items[kept++] = *range;
    ranges.count = kept;
    return ranges;
}

static struct spans checked_branches(struct binary *binary, const struct branch_counts *counts) {
    struct spans branches = {0};
    MAP_FOR_EACH (entry, counts)
        VECTOR_PUSH(&branches, (struct span){entry->key.from, entry->key.to, entry->value});
    spans_sort(&branches);
    size_t kept = 0;
    bool is_sorted = true;
    VECTOR_FOR_EACH (branch, &branches) {
        if (branch->from != ADDRESS_EXTERNAL && !binary_instruction_at(binary, branch->from)) {
            branch->from = ADDRESS_EXTERNAL;
            is_sorted = false;
        }
        if (branch->count && binary_instruction_at(binary, branch->to))
            branches.items[kept++] = *branch;
    }
    branches.count = kept;
    if (!is_sorted)
        spans_sort(&branches);
    return branches;
}

struct execution execution_of(struct binary *binary, struct counts *counts, unsigned threads) {
    spread_timer_samples(binary, counts);
    prefetch_code(binary, counts, threads);
    traces_finish(&counts->data.traces);
    struct execution execution = {.binary = binary,
                                  .ranges = checked_ranges(binary, &counts->ranges),
                                  .branches = checked_branches(binary, &counts->branches),
                                  .contexts = TAKE(counts->contexts),
                                  .stacks = counts->stacks,
                                  .data = counts->data};
    counts->stacks = (struct stack_counts){0};
    counts->data = (struct data_counts){0};
    counts_deinit(counts);
    return execution;
}

void execution_deinit(struct execution *execution) {
    vector_deinit(&execution->ranges);
    vector_deinit(&execution->branches);
    context_counts_free(TAKE(execution->contexts));
    stack_counts_deinit(&execution->stacks);
    data_counts_deinit(&execution->data);
}
