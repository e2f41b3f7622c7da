// What an x86-64 instruction does, as far as pointers go. Private to this folder.
#pragma once

#include "binary/types/locals.h"

enum effect_kind {
    EFFECT_OTHER,
    EFFECT_PADDING,
    EFFECT_MOVE, // these act on `destination`, with a register, memory or `number` as the source
    EFFECT_MAYBE_MOVE,
    EFFECT_ADD,
    EFFECT_SUBTRACT,
    EFFECT_MULTIPLY,
    EFFECT_MASK,
    EFFECT_ADDRESS, // lea
    EFFECT_STORE,   // of the whole of `source`
    EFFECT_CALL,
};

struct effect {
    uint8_t kind;
    uint8_t destination, source;
    bool is_narrow;  // it moves less than a pointer
    int8_t pushed;   // onto the stack, in bytes
    uint16_t writes; // a bit for each register that it changes
    int64_t number;

    // Its memory operand. A displacement with neither register is a link-time address.
    bool has_memory, writes_memory;
    uint8_t base, index, scale;
    uint16_t size;
    int64_t displacement;
};

struct effect effect_at(struct binary *binary, uint64_t address);
