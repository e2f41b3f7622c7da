// Moves the recorder onto a thread's processor, so that waking the recorder preempts that thread.
#pragma once

#include "support/base.h"

#include <sched.h>

struct affinity {
    cpu_set_t allowed; // the processors that the recorder was started on
    int processor;     // the one that it has joined, or -1
    bool is_urgent;    // it has real-time priority
    bool was_refused;  // that priority
};

// Call this after starting the command, which would inherit the changes.
void affinity_init(struct affinity *affinity);

// False if the recorder may not run there.
bool affinity_join(struct affinity *affinity, int processor);

// Leaves for any other processor, where the rest of the recorder's work is in nobody's way.
void affinity_leave(struct affinity *affinity);
