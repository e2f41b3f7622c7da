// Arithmetic on the records of a profile that several kinds of conversion need.
#pragma once

#include "profile/profile.h"

// Adds to a line and to the total.
void samples_add_count(struct samples *samples, struct location at, uint64_t count);

void samples_add_call(struct samples *samples, struct location at, struct name callee,
                      uint64_t count);

// Adds each inlinee's total to its caller's, from the innermost outward.
void samples_include_inlinees(struct samples *samples);

// Makes each total the sum of the lines under it.
void samples_total_lines(struct samples *samples);

// Raises each line to the sum of its calls. Inlinees are left alone.
void samples_cover_calls(struct samples *samples);

// Adds `from` to `into` as LLVM does: a record keeps the attributes that it was made with, and
// takes nothing from one with another checksum.
void samples_absorb(struct profile *profile, struct samples *into, const struct samples *from);
