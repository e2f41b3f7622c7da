#include "execution/execution.h"

#include "execution/prefetch.h"
#include "execution/timer.h"

static void add_ranges(struct execution *execution, const struct range_counts *ranges) {
    MAP_FOR_EACH (entry, ranges) {
        struct span range = {entry->key.first, entry->key.last, entry->value};
        if (range.count && binary_runs_straight(execution->binary, range.from, range.to))
            VECTOR_PUSH(&execution->ranges, range);
    }
    spans_sort(&execution->ranges);
}

static void add_branches(struct execution *execution, const struct branch_counts *branches) {
    MAP_FOR_EACH (entry, branches) {
        struct span branch = {entry->key.from, entry->key.to, entry->value};
        if (!binary_instruction_at(execution->binary, branch.from))
            branch.from = ADDRESS_EXTERNAL;
        if (branch.count && binary_instruction_at(execution->binary, branch.to))
            VECTOR_PUSH(&execution->branches, branch);
    }
    spans_sort(&execution->branches);
}

struct execution execution_of(struct binary *binary, struct counts *counts, unsigned threads) {
    spread_timer_samples(binary, counts);
    prefetch_code(binary, counts, threads);
    struct execution execution = {.binary = binary,
                                  .contexts = TAKE(counts->contexts),
                                  .stacks = counts->stacks,
                                  .data = counts->data};
    add_ranges(&execution, &counts->ranges);
    add_branches(&execution, &counts->branches);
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
