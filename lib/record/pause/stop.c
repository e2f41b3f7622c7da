#include "record/pause/stop.h"

#include "record/clock.h"
#include "record/machine.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

// A thread that takes longer to stop is in the kernel or in a queue. Others need not wait for it.
enum { USUAL_STOP_TIME = 2 * MILLISECOND };

enum { STATUS_INTERRUPTED = PTRACE_EVENT_STOP << 8 | SIGTRAP };

static siginfo_t peek_at_change(pid_t tid) {
    siginfo_t change = {0};
    waitid(P_PID, tid, &change, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL);
    return change;
}

static siginfo_t await_change(pid_t tid) {
    sigset_t child_changed;
    sigemptyset(&child_changed);
    sigaddset(&child_changed, SIGCHLD);
    for (uint64_t deadline = clock_now() + USUAL_STOP_TIME;;) {
        siginfo_t change = peek_at_change(tid);
        struct timespec span = clock_until(deadline);
        if (change.si_pid || sigtimedwait(&child_changed, NULL, &span) < 0)
            return change;
    }
}

enum stop_outcome stop_thread(pid_t tid) {
    if (ptrace(PTRACE_SEIZE, tid, NULL, NULL) != 0)
        return THREAD_DENIED;
    // If this fails the thread is dying, and waitid reports that instead.
    ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
    siginfo_t change = await_change(tid);
    bool has_stopped = change.si_code == CLD_TRAPPED && change.si_status == STATUS_INTERRUPTED;
    return has_stopped ? THREAD_STOPPED : THREAD_BUSY;
}

void stop_release(pid_t tid) {
    siginfo_t change = peek_at_change(tid);
    if (change.si_code != CLD_TRAPPED)
        return;
    long signal = change.si_status < NSIG ? change.si_status : 0;
    bool is_job_control = !signal && change.si_status != STATUS_INTERRUPTED;
    // The kernel resumes most waits by itself, but has epoll_wait and a few others fail.
    struct system_call call;
    if (!is_job_control && system_call_get(tid, &call) && call.result == -EINTR &&
        call.number != SYS_close)
        system_call_resume(tid);
    ptrace(PTRACE_DETACH, tid, NULL, signal);
}
