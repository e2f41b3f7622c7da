// Runs instructions on the real processor, against the emulated registers.
//
// A stub is a function that loads the registers that one instruction uses, runs a copy of the
// instruction and stores the results. The copy's memory operand is pointed at a scratch buffer, so a
// stub touches nothing but its workspace. This gives exact semantics for most of the instruction set
// without describing it.
#pragma once

#include "record/x86/cpu.h"
#include "support/containers/map.h"

#include <Zydis/Zydis.h>

// Stubs reach all of this relative to their own address, and so need no register for themselves.
struct workspace {
    struct cpu cpu;
    _Alignas(64) uint8_t operand[VECTOR_BYTES];
    uint64_t host_gpr[GPR_COUNT];
};

struct decoded {
    const uint8_t *bytes;
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const ZydisDecodedOperand *memory; // the first operand in memory, or null
};

// The number of the 64-bit register that `name` is a part of.
static inline uint8_t gpr_number(ZydisRegister name) {
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) - ZYDIS_REGISTER_RAX;
}

static inline bool instruction_uses_x87(const ZydisDecodedInstruction *info) {
    return info->meta.category == ZYDIS_CATEGORY_X87_ALU ||
           info->meta.isa_ext == ZYDIS_ISA_EXT_X87 || info->mnemonic == ZYDIS_MNEMONIC_EMMS;
}

typedef void native_stub(void);

struct stub_key {
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH + 9];
};

DEFINE_BYTES_MAP(stub_map, struct stub_key, native_stub *);

struct native {
    struct workspace *workspace;
    uint8_t *code, *writable_code; // two views of the same bytes
    size_t code_size;
    struct stub_map stubs;
};

MUST_USE struct error *native_init(struct native *native);
void native_deinit(struct native *native);

// Null unless the instruction is pure computation on registers and at most one memory operand.
native_stub *native_compile(struct native *native, const struct decoded *instruction);

// Once this is true, native_compile may soon fail for want of room.
bool native_is_crowded(const struct native *native);

// Discards every stub.
void native_clear(struct native *native);
