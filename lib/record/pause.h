// Stops a thread and lets it go again, unnoticed.
//
// The recorder attaches for one pause only. Between pauses the thread is not traced at all, so its
// signals, forks and execs take their usual course, and the recorder can die without harm.
// Only a transfer that the pause cut short (see transfer.h) keeps it attached for longer.
#pragma once

#include "record/transfer.h"

struct pause {
    pid_t pid, tid;
    uint64_t requested_at;
    bool is_finishing; // a transfer, which keeps the thread attached
    bool is_in_call;   // that transfer's next one
    bool is_cancelled;
    struct transfer transfer;
};

// Asks the thread to stop, which waitid will report. Returns 0 or an errno.
int pause_request(struct pause *pause);

// Whether the stop that waitid reported as `status` is the one that was asked for.
bool pause_has_begun(const struct pause *pause, int status);

// Lets the thread go on from any stop. False if it stays attached, and so will stop again.
bool pause_resume(struct pause *pause, int status);

// Makes the next stop come soon and be the last, even if a transfer stays short.
void pause_cancel(struct pause *pause);

void pause_deinit(struct pause *pause);
