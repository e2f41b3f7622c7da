// Where DWARF puts the variables of one function. Private to this folder.
#pragma once

#include "binary/types/value.h"

// Registers are numbered as DWARF numbers those of x86-64.
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, REGISTER_COUNT = 16, FRAME_ADDRESS, NO_REGISTER };

struct local {
    uint64_t start, end; // the code for which this holds
    struct type *type;
    int64_t offset;
    uint8_t base;      // a register, or FRAME_ADDRESS: the stack pointer before the call
    bool is_in_memory; // at `base` plus `offset`; otherwise that sum is its value
};

DEFINE_VECTOR(locals, struct local);

// Appends the pointers that are in registers, and all that is on the stack.
void locals_read(struct types *types, Dwarf_Die *function, struct locals *locals);
