// Which of the registers that a perf sample lacks a run of instructions depends on.
//
// Most code writes a vector register before it reads it, and so can be emulated from a sample.
#pragma once

#include "record/x86/native.h"

// Both are sets of UNSAMPLED_* bits.
struct unsampled_use {
    uint64_t needs; // read before they are written
    uint64_t defines;
};

// Extends the run by one instruction.
void unsampled_use_add(struct unsampled_use *use, const struct decoded *instruction);
