// Stands in for the emulator on other processors, where the rest of Hearth still works.
#include "record/machine.h"

#ifndef __x86_64__

const struct machine host_machine = {.name = "x86_64"};

struct error *emulator_create(struct emulator **out) {
    *out = NULL;
    return error_hint(error_new("hearth record works only on x86-64"),
                      "record with perf, as `hearth doctor` shows");
}

// Without an emulator, nothing calls the rest.
#pragma GCC diagnostic ignored "-Wunused-parameter"

void emulator_destroy(struct emulator *emulator) {}

void emulator_catch_faults(struct emulator *emulator) {
    abort();
}

void emulator_release_faults(void) {
    abort();
}

enum origin emulator_load(struct emulator *emulator, struct memory *memory) {
    abort();
}

void emulator_load_sampled(struct emulator *emulator, struct memory *memory,
                           const uint64_t *registers, uint64_t thread_pointer) {
    abort();
}

bool emulator_follows_system_call(const struct emulator *emulator) {
    abort();
}

bool emulator_complete(struct emulator *emulator) {
    abort();
}

enum stop emulator_run(struct emulator *emulator, struct path *path, size_t branch_count) {
    abort();
}

struct frame emulator_frame(const struct emulator *emulator) {
    abort();
}

bool system_call_get(pid_t tid, struct system_call *call) {
    abort();
}

void system_call_resume(pid_t tid) {
    abort();
}

#endif
