// Infers how often each basic block ran, when only the totals of source lines are known.
//
// Cachegrind says how many instructions ran on each line. But a line has instructions in several
// blocks, and a block has instructions of several lines. In
//
//     for (i = 0; i < n; i++)     line 1: one instruction in block A, and two in block B
//         sum += a[i];            line 2: three instructions in block B
//
// totals of 201 and 300 mean that A + 2B = 201 and 3B = 300, so the loop ran 100 times and was
// entered once. Every function gives such a set of linear equations. They may have many solutions or
// none, and no count may be negative, so they are solved by expectation-maximisation: guess, work out
// the totals that the guess predicts, scale each block by the mean of what its lines are off by, and
// repeat. Scaling can never make a count negative.
#include "import/flow_inference.h"

#include "binary/machine/blocks.h"

#include <assert.h>

enum { ROUNDS = 100 };

void fit_blocks_to_lines(struct instructions code, const size_t *lines, const double *line_counts,
                         size_t line_count, double *runs) {
    for (size_t i = 0; i < code.count; i++)
        assert(lines[i] < line_count);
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
