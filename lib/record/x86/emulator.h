// What the emulator's tests need beyond record/machine.h.
#pragma once

#include "record/x86/cpu.h"

struct cpu *emulator_cpu(struct emulator *emulator);

// Runs a single instruction.
enum stop emulator_step(struct emulator *emulator, struct path *path);
