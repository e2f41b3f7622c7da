// Decides whether a thread may be stopped with ptrace, from what it has been seen to do.
//
// A stop that meets a system call can cut it short, or make the kernel resume it under another
// number, which a sandbox may punish. Threads for which either is likely are left alone.
#pragma once

#include "record/machine.h"
#include "record/process/family.h"

enum caution {
    CAUTION_NONE,
    CAUTION_UNKNOWN, // it has not run for long enough to tell
    CAUTION_SANDBOX,
    CAUTION_BULK_DATA,
};

// Takes in a look at a thread, awake or asleep.
void conduct_observe(struct conduct *conduct, pid_t pid, pid_t tid, const struct task_stat *stat);

// Takes in the call that a stop has met.
void conduct_note_call(struct conduct *conduct, pid_t tid, const struct system_call *call);

enum caution conduct_caution(const struct conduct *conduct, pid_t tid);
