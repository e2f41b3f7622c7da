// A line has instructions in several basic blocks, and all of a block run equally often. That is a
// set of linear equations with no negative solution allowed, which expectation-maximisation solves:
// scale each block by the mean of what its lines are off by, and repeat.
#include "import/blocks.h"

#include "binary/machine/blocks.h"

enum { ROUNDS = 100 };

void fit_blocks_to_lines(struct instructions code, const size_t *lines, const double *line_counts,
                         size_t line_count, double *runs) {
    SCOPED(freep) bool *starts = find_block_starts(code);
    SCOPED(freep) double *predicted = xcalloc(line_count, sizeof(double));
    for (size_t i = 0; i < code.count; i++)
        runs[i] = 1;
    for (int round = 0; round < ROUNDS; round++) {
        memset(predicted, 0, line_count * sizeof(double));
        for (size_t i = 0; i < code.count; i++)
            predicted[lines[i]] += runs[i];
        double sum = 0;
        for (size_t first = 0, i = 0; i < code.count; i++) {
            sum += runs[i] > 0 ? line_counts[lines[i]] * (runs[i] / predicted[lines[i]]) : 0;
            if (!starts[i + 1])
                continue;
            for (double mean = sum / (double)(i + 1 - first); first <= i; first++)
                runs[first] = mean;
            sum = 0;
        }
    }
}
