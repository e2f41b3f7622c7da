// One instruction of an x86-64 binary, with its operands.
#pragma once

#include "binary/binary.h"

#include <Zydis/Zydis.h>

struct x86_decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

// False on any other machine.
bool x86_decode_at(struct binary *binary, uint64_t address, struct x86_decoded *out);
