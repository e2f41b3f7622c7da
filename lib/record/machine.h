// All that the recorder knows of a processor: an emulator, and the registers of a system call.
// A port supplies these functions; x86/ is the only one so far.
#pragma once

#include "input/burst.h"
#include "record/memory.h"
#include "support/error.h"

// Why the emulator stopped. It never guesses, so what it reported until then is what the thread does.
enum stop {
    STOP_NONE,        // it has not; it reached the number of branches that was asked for
    STOP_FULL_LENGTH, // the budget is spent
    STOP_SYSTEM_CALL,
    STOP_UNKNOWN_VALUE, // the time, a random number, or another result that cannot be foreseen
    STOP_UNSUPPORTED,
    STOP_MEMORY,
    STOP_FAULT,
    STOP_COUNT
};

DEFINE_VECTOR(taken_branches, struct branch);

// What a thread is about to do, oldest first.
struct path {
    struct taken_branches branches;
    struct access_list accesses; // without those that calls, returns, pushes and pops imply
    int64_t budget;              // the time left, in simple instructions
    uint64_t lowest_stack_pointer;
    bool ends_in_call_or_return;
};

// An emulator catches the faults of the instructions that it runs, so a process can have only one.
struct emulator;

MUST_USE struct error *emulator_create(struct emulator **out);
void emulator_destroy(struct emulator *emulator);
DEFINE_GUARD(struct emulator, emulator_destroy)

// Where a thread was when it was paused.
enum origin {
    ORIGIN_PROGRAM,
    ORIGIN_KERNEL,  // in a system call that is now over, or in a page fault
    ORIGIN_BLOCKED, // in a system call that will start again
    ORIGIN_FOREIGN, // in code for another processor, such as a 32-bit program
    ORIGIN_GONE,
};

// Takes the registers of the thread that `memory` views, which must be in a ptrace stop.
enum origin emulator_load(struct emulator *emulator, struct memory *memory);

// Extends `path` until it has `branch_count` branches.
enum stop emulator_run(struct emulator *emulator, struct path *path, size_t branch_count);

// The emulated thread's integer registers, by their DWARF numbers.
enum { FRAME_REGISTER_COUNT = 32 };

struct frame {
    uint64_t ip, thread_pointer;
    uint64_t registers[FRAME_REGISTER_COUNT];
};

struct frame emulator_frame(const struct emulator *emulator);

struct machine {
    const char *name;                      // as uname gives it
    unsigned stack_pointer, frame_pointer; // DWARF numbers
    unsigned red_zone;                     // the bytes in use below the stack pointer
};

extern const struct machine host_machine;

// The system call that a thread in a ptrace stop is entering or leaving.
struct system_call {
    long number;
    uint64_t arguments[6];
    int64_t result;
    uint64_t return_address;
};

// False if the thread is not in a call of the host's own ABI.
bool system_call_get(pid_t tid, struct system_call *call);

// Once resumed, the thread returns from `call`, or makes it anew.
bool system_call_return(pid_t tid, const struct system_call *call);
bool system_call_repeat(pid_t tid, const struct system_call *call);

// The kernel's own results for an interrupted call, which programs never see.
enum {
    RESTART_IF_HANDLER_ALLOWS = -512,
    RESTART_ALWAYS = -513,
    RESTART_UNLESS_HANDLED = -514,
    RESTART_WITH_TIME_LEFT = -516,
};

static inline bool system_call_will_restart(int64_t result) {
    return result <= RESTART_IF_HANDLER_ALLOWS && result >= RESTART_WITH_TIME_LEFT;
}
