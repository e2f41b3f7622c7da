// Decides whether a thread may be stopped with ptrace, from what it has been seen to do.
//
// A stop that meets a system call can cut it short, or make the kernel resume it under another
// number, which a sandbox may punish. Threads for which either is likely are left alone.
#pragma once

#include "record/machine.h"
#include "record/process/process_tree.h"

enum stop_risk {
    RISK_NONE,
    RISK_UNKNOWN, // it has not run for long enough to tell
    RISK_SANDBOX,
    RISK_BULK_DATA,
};

// Takes in a look at a thread, awake or asleep.
void stop_risk_observe(struct behaviour *behaviour, pid_t pid, pid_t tid,
                       const struct task_stat *stat);

// Takes in the call that a stop has met.
void stop_risk_note_call(struct behaviour *behaviour, pid_t tid, const struct system_call *call);

enum stop_risk stop_risk_of(const struct behaviour *behaviour, pid_t tid);
