// An instruction, decoded into the form in which the emulator runs it.
#pragma once

#include "record/x86/unsampled.h"

enum operation_kind {
    DO_NOTHING,
    DO_NATIVE,
    DO_NATIVE_ON_MEMORY,
    DO_ADDRESS, // LEA, and moves of constants, which are addresses too
    DO_MOVE,    // of the bits of `base` that `constant` has
    DO_LOAD,
    DO_STORE,
    DO_PUSH,
    DO_POP,
    DO_LEAVE,
    DO_COPY_STRING,
    DO_FILL_STRING,
    DO_GATHER_OR_SCATTER,
    DO_READ_SHADOW_STACK,
    DO_READ_CLOCK,
    DO_SET_DIRECTION,
    DO_ZERO_UPPER,
    // The rest end a block.
    DO_END_BLOCK, // no instruction, but the end of a block that is too long
    DO_JUMP_IF,
    DO_JUMP_IF_NO_COUNT,
    DO_JUMP,
    DO_CALL,
    DO_RETURN,
    DO_STOP,
};

// The registers of a gather or a scatter.
struct lanes {
    uint8_t data, indices, mask;
    uint8_t count, index_size;
    bool mask_is_vector;
};

// The source of a store, a push or a branch is memory if `access` reads, else `reg` + `constant`.
struct operation {
    uint8_t kind;   // enum operation_kind
    uint8_t length; // of the instruction
    uint8_t cost;   // a rough time, in simple instructions
    uint8_t size;   // of the operand, in bytes
    uint8_t access; // enum access_kind
    uint8_t reg;
    uint8_t detail; // a jump's condition, the reason to stop, or whether a string repeats
    uint8_t segment, base, index, shift;
    bool has_short_address;
    int64_t displacement;
    union {
        uint64_t constant;
        native_stub *stub;
        struct lanes lanes;
    };
};

static inline bool operation_ends_block(enum operation_kind kind) {
    return kind >= DO_END_BLOCK;
}

// Decodes the first instruction of `code`, which lies at `address`. False if it is cut short.
// Adds it to `use`.
bool operation_decode(struct native *native, struct text code, uint64_t address,
                      struct operation *operation, struct unsampled_use *use);
