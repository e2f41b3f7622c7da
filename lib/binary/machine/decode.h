// The length of an instruction and where it sends control, for x86 and AArch64.
#pragma once

#include "binary/binary.h"

DEFINE_VECTOR(instruction_list, struct instruction);

// Sweeps `bytes`, which lie at `address`, through every instruction that starts before `end`.
// Bytes that are no instruction are stepped over.
void decode_instructions(uint16_t machine, struct text bytes, uint64_t address, uint64_t end,
                         struct instruction_list *out);
