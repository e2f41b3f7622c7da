// What an instruction does to memory, for samples that give only its address or the registers.
// x86-64 only: on other machines, nothing is known. Registers are numbered as perf numbers them.
#pragma once

#include "binary/binary.h"

enum { REGISTER_STACK_POINTER = 7, REGISTER_NONE = 32, REGISTER_LOAD_BIAS };

struct memory_operand {
    uint64_t instruction;
    uint64_t displacement;
    uint8_t base, index, scale;
    uint8_t kind; // enum access_kind
    uint16_t size;
    bool is_plain; // the fields above give its address: no segment, vector index or truncation
};

// False unless the instruction at `address` has just one operand that accesses memory.
bool binary_memory_operand(struct binary *binary, uint64_t address, struct memory_operand *out);

struct nearby_operands {
    struct memory_operand items[2];
    size_t count;
};

// The operands whose addresses follow from the registers of a thread that is about to execute
// `address`. A timer tends to fire just after a slow instruction, so the previous one is included
// when it must have run last and has left its address registers alone.
struct nearby_operands binary_nearby_operands(struct binary *binary, uint64_t address);

// False if the operand needs a register that is not in `mask`.
bool operand_address(const struct memory_operand *operand, const uint64_t *registers, uint32_t mask,
                     uint64_t load_bias, uint64_t *address);
