// Undoes what the optimiser did to a line profile's counts. The compiler reads a profile before it
// optimises, so it needs to know how often the source ran, not the machine code.
#pragma once

#include "generate/code/generator.h"

// Runs the steps below on a flat profile whose totals do not yet include inlinees.
void refine_lines(struct generator *generator);

// Where a line's code was duplicated, raises its count from the busiest copy's to their sum.
void add_up_copies(struct generator *generator);

// Where inlined calls came to share code, which then has no line for the call, gives its counts
// back to those calls.
void share_out_merged_calls(struct generator *generator);

// Null if the scope has no record.
struct samples *record_of_scope(struct generator *generator, const struct source_scope *scope);
