// Works out how often each instruction ran from how many instructions ran on each line.
#pragma once

#include "binary/binary.h"

// `lines[i]` is the index in `line_counts` of the line of instruction i. Sets `runs[i]`.
void fit_blocks_to_lines(struct instructions code, const size_t *lines, const double *line_counts,
                         size_t line_count, double *runs);
