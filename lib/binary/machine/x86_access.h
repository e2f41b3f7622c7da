// What an x86 instruction does to one of its memory operands. The recorder and the converter share
// this rule, so that an access is the same whether it was emulated or read off a sampled address.
#pragma once

#include "support/access.h"

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

struct x86_access {
    uint16_t size; // in bytes
    uint8_t kind;  // enum access_kind
};

static inline struct x86_access x86_access_of(const ZydisDecodedInstruction *instruction,
                                              const ZydisDecodedOperand *memory) {
    bool is_atomic = instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
                     instruction->mnemonic == ZYDIS_MNEMONIC_XCHG; // which locks without a prefix
    return (struct x86_access){
        .size = memory->size / 8,
        .kind = (memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? ACCESS_READ : 0) |
                (memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? ACCESS_WRITE : 0) |
                (is_atomic ? ACCESS_ATOMIC : 0),
    };
}
