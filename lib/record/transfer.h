// Finishes a read or a write that a pause cut short.
//
// To the kernel a pause is like a signal, and a blocking write that has moved some bytes returns
// their number. Programs that have no signal handlers rightly do not expect that. So the thread is
// made to call again for the rest, and is then given the total as the result of its first call.
#pragma once

#include "record/machine.h"

#include <sys/uio.h>

struct transfer {
    struct system_call first; // as the program made it; its result is the total so far
    struct system_call next;
    VECTOR(struct iovec) spans; // of all the bytes
};

// False unless `call` moved fewer bytes than it would have without a pause.
bool transfer_begin(struct transfer *transfer, pid_t tid, const struct system_call *call);

// Adds the result of `next`, and prepares it again. False when there is no more to do.
bool transfer_advance(struct transfer *transfer, int64_t result);

void transfer_deinit(struct transfer *transfer);
