// A taken branch: the address of the instruction, and the address that it led to.
#pragma once

#include <stdint.h>

struct branch {
    uint64_t from, to;
};
