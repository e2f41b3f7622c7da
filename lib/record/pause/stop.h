// Stops a thread with ptrace, and lets it go again.
//
// The recorder attaches for one stop only. Between stops the thread is not traced at all, so its
// signals, forks and execs take their usual course. If the recorder dies, the kernel lets go.
//
// To a thread inside a system call, a stop is like a signal without a handler. Most calls carry on
// unnoticed, but one that has moved part of its data returns early, and nothing can make up for
// that. behaviour.h keeps stops away from threads that make such calls.
#pragma once

#include "support/base.h"

#include <sys/types.h>

enum stop_outcome {
    THREAD_STOPPED,
    THREAD_BUSY,   // it stops later or for another reason, and waitid will report that
    THREAD_DENIED, // errno says why
};

enum stop_outcome stop_thread(pid_t tid);

// Lets a thread go from the ptrace stop that it is in, if any. Nobody may have waited for that stop
// without WNOWAIT: a signal that the thread was about to take would be lost if the recorder died.
void stop_release(pid_t tid);
