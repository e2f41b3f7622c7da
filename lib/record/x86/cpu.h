// The registers of the emulated thread.
#pragma once

#include "record/machine.h"

// In the order of their encoding. The last three let every address be one sum.
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, GPR_COUNT = 16, ZERO = 16, FS_BASE, GS_BASE };

enum { VECTOR_COUNT = 32, VECTOR_BYTES = 64, MASK_COUNT = 8, FXSAVE_BYTES = 512 };
enum { FXSAVE_MXCSR_OFFSET = 24 };

enum {
    FLAG_CARRY = 1 << 0,
    FLAG_PARITY = 1 << 2,
    FLAG_ADJUST = 1 << 4,
    FLAG_ZERO = 1 << 6,
    FLAG_SIGN = 1 << 7,
    FLAG_DIRECTION = 1 << 10,
    FLAG_OVERFLOW = 1 << 11,
    FLAG_RESUME = 1 << 16,
};

// Bits for the registers that a perf sample lacks.
enum { UNSAMPLED_VECTORS = 0, UNSAMPLED_MASKS = 32, UNSAMPLED_FS = 40, UNSAMPLED_OTHERS = 41 };

struct cpu {
    uint64_t gpr[GS_BASE + 1];
    uint64_t unknown; // UNSAMPLED_* bits
    uint64_t ip;
    uint8_t overflow, flags; // as SETO AL and LAHF leave them in AX
    bool direction;
    uint32_t mxcsr;
    uint64_t masks[MASK_COUNT];
    _Alignas(64) uint8_t vectors[VECTOR_COUNT][VECTOR_BYTES];
    uint8_t x87[FXSAVE_BYTES];
};

// Reads the registers of a thread in a ptrace stop.
enum origin cpu_load(struct cpu *cpu, pid_t tid);

void cpu_load_sampled(struct cpu *cpu, const uint64_t *registers, uint64_t thread_pointer);

// Fills in what is unknown from the registers that the thread had when it was sampled.
void cpu_complete(struct cpu *cpu, const struct cpu *stopped);

// Whether a thread has turned its shadow stack on.
bool cpu_has_shadow_stack(pid_t tid);

const struct cpu *emulator_cpu(const struct emulator *emulator);

// The width of this processor's vector registers.
unsigned cpu_vector_bytes(void);

// `condition` is the low half of a Jcc opcode.
static inline bool cpu_meets(const struct cpu *cpu, unsigned condition) {
    enum { OVERFLOW = 1 << 8, LESS = 1 << 9 };
    static const uint16_t any_of[] = {OVERFLOW,  FLAG_CARRY,  FLAG_ZERO, FLAG_CARRY | FLAG_ZERO,
                                      FLAG_SIGN, FLAG_PARITY, LESS,      LESS | FLAG_ZERO};
    unsigned less = cpu->flags / FLAG_SIGN ^ cpu->overflow;
    unsigned facts = cpu->flags | cpu->overflow * OVERFLOW | less * LESS;
    bool is_negated = condition % 2;
    return ((facts & any_of[condition / 2]) != 0) != is_negated;
}
