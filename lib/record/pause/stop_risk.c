#include "record/pause/stop_risk.h"

#include "record/clock.h"

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

// Time is counted in hundredths of a second, so fewer ticks than this say nothing.
enum { TICKS_TO_WEIGH = 4 };

// Those few ticks can all miss the kernel by chance, so one calm period does not clear a thread.
enum { DOUBT_OF_BULK_DATA = 3, MOST_DOUBT = 12 };

#define REMEMBERED_TIME (10 * (uint64_t)SECOND)

// A terminal can wait for a least number of bytes, and other devices look for signals as they go.
static bool is_device(pid_t tid, uint64_t fd) {
    SCOPED(freep) char *link = xasprintf("/proc/%d/fd/%d", tid, (int)fd);
    char path[sizeof("/dev/")];
    ssize_t size = readlink(link, path, sizeof(path));
    return size > 0 && text_starts_with((struct text){path, size}, "/dev/");
}

static bool moves_batches(long number) {
    return number == SYS_sendmmsg || number == SYS_recvmmsg || number == SYS_io_getevents ||
           number == SYS_io_pgetevents || number == SYS_io_uring_enter;
}

// Whether the call returns a count, and can wait after it has done part of its work.
static bool can_end_early(pid_t tid, const struct system_call *call) {
    switch (call->number) {
    case SYS_read:
    case SYS_readv:
        return is_device(tid, call->arguments[0]);
    case SYS_recvfrom:
        return call->arguments[3] & MSG_WAITALL;
    case SYS_recvmsg:
        return call->arguments[2] & MSG_WAITALL;
    case SYS_write:
    case SYS_writev:
    case SYS_pwritev2:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendfile:
    case SYS_splice:
    case SYS_vmsplice:
    case SYS_tee:
    case SYS_copy_file_range:
    case SYS_getrandom:
        return true;
    default:
        return moves_batches(call->number);
    }
}

// The file holds the number of the call that the thread sleeps in, and then its arguments.
static bool read_waiting_call(pid_t pid, pid_t tid, struct system_call *call) {
    SCOPED(buffer_deinit) struct buffer line = {0};
    proc_read(&line, "/proc/%d/task/%d/syscall", pid, tid);
    struct text rest = buffer_text(&line);
    uint64_t number = 0;
    bool is_whole = text_take_decimal(&rest, &number);
    call->number = (long)number;
    for (size_t i = 0; i < ARRAY_COUNT(call->arguments) && is_whole; i++)
        is_whole = text_take_prefix(&rest, " ") && text_take_hex(&rest, &call->arguments[i]);
    return is_whole;
}

// A call that never sleeps is not seen directly. So much time in the kernel counts as bulk data,
// unless the thread's reads and writes show that it goes into many small calls.
static void weigh_kernel_time(struct behaviour *behaviour, pid_t pid, pid_t tid,
                              const struct task_stat *stat) {
    uint64_t user = stat->user_ticks - behaviour->user_ticks;
    uint64_t kernel = stat->kernel_ticks - behaviour->kernel_ticks;
    if (user + kernel < TICKS_TO_WEIGH)
        return;
    SCOPED(buffer_deinit) struct buffer io = {0};
    proc_read(&io, "/proc/%d/task/%d/io", pid, tid);
    uint64_t bytes = proc_number(&io, "rchar:") + proc_number(&io, "wchar:");
    uint64_t transfers = proc_number(&io, "syscr:") + proc_number(&io, "syscw:");
    uint64_t calls = transfers - behaviour->transfers;
    enum { LEAST_CALLS_PER_TICK = 50 };
    bool has_small_calls =
        calls >= LEAST_CALLS_PER_TICK * kernel && bytes - behaviour->bytes <= calls * PIPE_BUF;
    *behaviour = (struct behaviour){
        .user_ticks = stat->user_ticks,
        .kernel_ticks = stat->kernel_ticks,
        .bytes = bytes,
        .transfers = transfers,
        .is_known = true,
        .doubt = 2 * kernel > user && !has_small_calls
                     ? min_u64(behaviour->doubt + DOUBT_OF_BULK_DATA, MOST_DOUBT)
                     : behaviour->doubt - (behaviour->doubt > 0),
        .waited_at = behaviour->waited_at,
    };
}

void stop_risk_observe(struct behaviour *behaviour, pid_t pid, pid_t tid,
                       const struct task_stat *stat) {
    struct system_call call;
    weigh_kernel_time(behaviour, pid, tid, stat);
    if (stat->state != 'R' && read_waiting_call(pid, tid, &call) && can_end_early(tid, &call))
        behaviour->waited_at = clock_now();
}

void stop_risk_note_call(struct behaviour *behaviour, pid_t tid, const struct system_call *call) {
    bool is_plain = call->number == SYS_write || call->number == SYS_sendto;
    bool is_small = call->result > 0 && call->result < PIPE_BUF && !moves_batches(call->number) &&
                    (!is_plain || (uint64_t)call->result == call->arguments[2]);
    if (!is_small && call->result != -EAGAIN && can_end_early(tid, call))
        behaviour->waited_at = clock_now();
}

// A container's filter is on the recorder too, and allows what any ordinary program needs.
static bool has_own_sandbox(pid_t tid) {
    SCOPED(buffer_deinit) struct buffer status = {0};
    proc_read(&status, "/proc/%d/status", tid);
    uint64_t filters = proc_number(&status, "Seccomp_filters:");
    return proc_number(&status, "Seccomp:") &&
           (!filters || filters > proc_status_number(getpid(), "Seccomp_filters:"));
}

enum stop_risk stop_risk_of(const struct behaviour *behaviour, pid_t tid) {
    if (behaviour->doubt ||
        (behaviour->waited_at && clock_now() - behaviour->waited_at < REMEMBERED_TIME))
        return RISK_BULK_DATA;
    if (has_own_sandbox(tid))
        return RISK_SANDBOX;
    return behaviour->is_known ? RISK_NONE : RISK_UNKNOWN;
}
