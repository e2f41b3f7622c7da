// What ran in one binary, in terms of its machine code and of no file format.
//
// Every input ends here and every generator starts here. Unlike raw counts, an execution has been
// checked against the code: each range runs straight, and each branch leads to an instruction.
#pragma once

#include "binary/binary.h"
#include "execution/counts.h"
#include "execution/spans.h"

struct execution {
    struct binary *binary;
    struct spans ranges, branches;   // sorted; a branch may come from ADDRESS_EXTERNAL
    struct context_counts *contexts; // the same by calling context, or null
    struct stack_counts stacks;
    struct data_counts data;
};

// Uses `counts` up, and borrows the binary. Reads its code on up to `threads` threads.
struct execution execution_of(struct binary *binary, struct counts *counts, unsigned threads);
void execution_deinit(struct execution *execution);
