// All that the recorder knows of a processor: an emulator, and the registers of a system call.
// A port supplies these functions; x86/ is the only one so far.
#pragma once

#include "perf/burst.h"
#include "record/process/memory.h"
#include "support/error.h"

// Why the emulator stopped. It never guesses, so what it reported until then is what the thread does.
enum stop {
    STOP_NONE,        // it has not; it reached the number of branches that was asked for
    STOP_FULL_LENGTH, // the budget is spent
    STOP_SYSTEM_CALL,
    STOP_UNKNOWN_VALUE,    // a random number, or another result that cannot be foreseen
    STOP_UNKNOWN_REGISTER, // one that emulator_load_sampled was not given
    STOP_UNSUPPORTED,
    STOP_MEMORY,
    STOP_FAULT,
    STOP_THREAD_RAN, // for the emulator's user to report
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
    bool has_read_clock; // the thread itself will read a slightly later time
};

struct emulator;

MUST_USE struct error *emulator_create(struct emulator **out);
void emulator_destroy(struct emulator *emulator);
DEFINE_GUARD(struct emulator, emulator_destroy)

// An emulated instruction can fault, so emulator_run must be called between these two. A signal
// such as SIGSEGV that another process sends meanwhile is pending afterwards.
void emulator_catch_faults(struct emulator *emulator);
void emulator_release_faults(void);

// Where a thread was when it was stopped.
enum origin {
    ORIGIN_PROGRAM,
    ORIGIN_KERNEL,  // in a system call or a page fault
    ORIGIN_FOREIGN, // in code for another processor, such as a 32-bit program
    ORIGIN_GONE,
};

// Takes the registers of the thread that `memory` views, which must be in a ptrace stop.
enum origin emulator_load(struct emulator *emulator, struct memory *memory);

// Takes the registers of a perf sample, by perf's numbers. They leave out the vector registers, and
// the thread pointer if that is 0.
void emulator_load_sampled(struct emulator *emulator, struct memory *memory,
                           const uint64_t *registers, uint64_t thread_pointer);

// Whether the loaded thread has just come back from a system call, and has run nothing since.
bool emulator_follows_system_call(const struct emulator *emulator);

// After STOP_UNKNOWN_REGISTER, takes the missing registers from the thread, which must now be in a
// ptrace stop. False if it has run since the sample.
bool emulator_complete(struct emulator *emulator);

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
    uint64_t sampled_registers;            // as a mask of perf's numbers
    unsigned red_zone;                     // the bytes in use below the stack pointer
};

extern const struct machine host_machine;

// The system call that a thread in a ptrace stop is entering or leaving.
struct system_call {
    long number;
    uint64_t arguments[6];
    int64_t result;
};

// False if the thread is not in a call of the host's own ABI.
bool system_call_get(pid_t tid, struct system_call *call);

// Has the kernel go on with an interrupted call, unless a signal handler runs first.
void system_call_resume(pid_t tid);
