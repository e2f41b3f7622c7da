// Cuts a function's machine code into basic blocks.
#pragma once

#include "binary/binary.h"

// A call comes back, so it does not end a block.
static inline bool instruction_ends_block(const struct instruction *instruction) {
    return instruction->flow != FLOW_NEXT && !instruction_is_call(instruction);
}

// The index of the instruction that starts at `address`, or `function.count` if none does.
size_t instruction_index(struct instructions function, uint64_t address);

// Says for each instruction whether a block starts there. One more entry, which is true, stands for
// the end. The targets of indirect jumps are not known, and so not marked. The caller frees it.
bool *find_block_starts(struct instructions function);
