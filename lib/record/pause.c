#include "record/pause.h"

#include "record/clock.h"
#include "record/proc.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

enum { STATUS_INTERRUPTED = PTRACE_EVENT_STOP << 8 | SIGTRAP, STATUS_SYSTEM_CALL = 0x80 | SIGTRAP };

int pause_request(struct pause *pause) {
    if (ptrace(PTRACE_SEIZE, pause->tid, NULL, (long)PTRACE_O_TRACESYSGOOD) != 0)
        return errno;
    // If this fails the thread is dying, and waitid reports that instead.
    ptrace(PTRACE_INTERRUPT, pause->tid, NULL, NULL);
    pause->requested_at = clock_now();
    return 0;
}

bool pause_has_begun(const struct pause *pause, int status) {
    return status == STATUS_INTERRUPTED && !pause->is_finishing;
}

// The signal that the thread was about to take, or 0.
static long signal_of(int status) {
    return status < NSIG ? status : 0;
}

static bool detach(const struct pause *pause, int status) {
    ptrace(PTRACE_DETACH, pause->tid, NULL, signal_of(status));
    return true;
}

static bool has_signal(const struct buffer *status, const char *label, long signal) {
    uint64_t set;
    return text_to_hex(proc_field(status, label), &set) && set >> (signal - 1) & 1;
}

// The kernel drops such a signal at once, unless the thread is traced.
static bool is_ignored(pid_t tid, long signal) {
    SCOPED(buffer_deinit) struct buffer status = {0};
    proc_read(&status, "/proc/%d/status", tid);
    bool by_default =
        signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;
    return has_signal(&status, "SigIgn:", signal) ||
           (by_default && !has_signal(&status, "SigCgt:", signal));
}

static bool run_to_next_call(const struct pause *pause, int status) {
    ptrace(PTRACE_SYSCALL, pause->tid, NULL, signal_of(status));
    return false;
}

static bool call_again(struct pause *pause) {
    system_call_repeat(pause->tid, &pause->transfer.next);
    return run_to_next_call(pause, 0);
}

static bool continue_transfer(struct pause *pause, int status) {
    struct system_call call;
    if (status == STATUS_SYSTEM_CALL) {
        pause->is_in_call = !pause->is_in_call;
        if (pause->is_in_call) {
            if (pause->is_cancelled)
                pause_cancel(pause); // this stop used up the earlier request
            return run_to_next_call(pause, 0);
        }
        if (system_call_get(pause->tid, &call) && transfer_advance(&pause->transfer, call.result) &&
            !pause->is_cancelled)
            return call_again(pause);
    } else if (!pause->is_cancelled &&
               (status == STATUS_INTERRUPTED ||
                (signal_of(status) && is_ignored(pause->tid, signal_of(status))))) {
        return run_to_next_call(pause, status);
    }
    system_call_return(pause->tid, &pause->transfer.first);
    return detach(pause, status);
}

bool pause_resume(struct pause *pause, int status) {
    if (pause->is_finishing)
        return continue_transfer(pause, status);
    struct system_call call;
    bool is_job_control = status != STATUS_INTERRUPTED && !signal_of(status);
    if (is_job_control || !system_call_get(pause->tid, &call))
        return detach(pause, status);
    // epoll_wait and a few others fail at any stop. Have them fail only if a handler runs.
    if (call.result == -EINTR && call.number != SYS_close) {
        call.result = RESTART_UNLESS_HANDLED;
        system_call_return(pause->tid, &call);
    }
    pause->is_finishing = status == STATUS_INTERRUPTED && !pause->is_cancelled &&
                          transfer_begin(&pause->transfer, pause->tid, &call);
    return pause->is_finishing ? call_again(pause) : detach(pause, status);
}

void pause_cancel(struct pause *pause) {
    pause->is_cancelled = true;
    ptrace(PTRACE_INTERRUPT, pause->tid, NULL, NULL);
}

void pause_deinit(struct pause *pause) {
    transfer_deinit(&pause->transfer);
}
