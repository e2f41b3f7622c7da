#include "record/host/permission.h"

#include "record/process/proc.h"
#include "support/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define OR_PERF "or record with perf, as `hearth doctor` shows"

enum { SCOPE_DESCENDANTS = 1, SCOPE_ADMIN_ONLY, SCOPE_NONE };

long permission_ptrace_scope(void) {
    long scope;
    return proc_setting("/proc/sys/kernel/yama/ptrace_scope", &scope) ? scope : 0;
}

static bool may_trace_anyone(void) {
    SCOPED(buffer_deinit) struct buffer status = {0};
    uint64_t capabilities;
    return proc_read(&status, "/proc/self/status") &&
           text_to_hex(proc_field(&status, "CapEff:"), &capabilities) &&
           capabilities >> CAP_SYS_PTRACE & 1;
}

static bool is_descendant(pid_t pid) {
    while (pid > 0 && pid != getpid())
        pid = (pid_t)proc_status_number(pid, "PPid:");
    return pid > 0;
}

static struct error *explain_scope(pid_t tid) {
    long scope = permission_ptrace_scope();
    if (scope >= SCOPE_NONE)
        return error_hint(error_new("kernel.yama.ptrace_scope is %ld, which forbids ptrace", scope),
                          "lower it to 1 in /etc/sysctl.d and reboot, " OR_PERF);
    if (may_trace_anyone())
        return NULL;
    if (scope == SCOPE_ADMIN_ONLY)
        return error_hint(error_new("kernel.yama.ptrace_scope is 2, which keeps ptrace for root"),
                          "run `sudo sysctl kernel.yama.ptrace_scope=1`, " OR_PERF);
    if (scope == SCOPE_DESCENDANTS && !is_descendant(tid))
        return error_hint(
            error_new("kernel.yama.ptrace_scope is 1, which allows ptrace only on descendants"),
            "start the program with `hearth record -- COMMAND`, or record as root");
    return NULL;
}

// The kernel gives a process's files in /proc to root once it is not dumpable.
static struct error *explain_owner(pid_t tid) {
    SCOPED(buffer_deinit) struct buffer maps = {0};
    if (may_trace_anyone() || proc_read(&maps, "/proc/%d/maps", tid))
        return NULL;
    uint64_t owner = proc_status_number(tid, "Uid:");
    if (owner != getuid())
        return error_hint(error_new("it belongs to user %ju", (uintmax_t)owner),
                          "record as that user or as root");
    return error_hint(error_new("it is setuid, has capabilities, or has made itself not dumpable"),
                      "record as root, or record a copy without those");
}

struct error *permission_explain(pid_t tid, int code) {
    uint64_t tracer = proc_status_number(tid, "TracerPid:");
    if (tracer && tracer != (uint64_t)getpid())
        return error_hint(error_new("process %ju already traces it", (uintmax_t)tracer),
                          "detach that debugger or tracer first: a thread can have only one");
    TRY(explain_owner(tid));
    TRY(explain_scope(tid));
    if (proc_status_number(getpid(), "Seccomp:"))
        return error_hint(error_new("a seccomp filter denies ptrace (%s)", strerror(code)),
                          "allow it: `docker run --cap-add=SYS_PTRACE`, or SystemCallFilter=@debug "
                          "under systemd; " OR_PERF);
    return error_hint(error_new("ptrace is denied (%s)", strerror(code)),
                      "look for SELinux's deny_ptrace or an AppArmor rule, " OR_PERF);
}

// Reading memory needs the same permission as attaching. Returns 0 or an errno.
static int try_reading(pid_t pid) {
    SCOPED(freep) char *path = xasprintf("/proc/%d/mem", pid);
    SCOPED(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? errno : 0;
}

struct error *permission_check_children(void) {
    TRY(proc_check_namespace());
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno("cannot make a pipe");
    pid_t child = fork();
    if (child == 0) {
        char nothing;
        close(ends[1]);
        _exit(read(ends[0], &nothing, 1) != 0);
    }
    struct error *err = child < 0 ? error_errno("cannot start a process") : NULL;
    if (!err) {
        int code = ptrace(PTRACE_SEIZE, child, NULL, NULL) == 0 ? try_reading(child) : errno;
        err = code ? permission_explain(child, code) : NULL;
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    close(ends[0]);
    close(ends[1]);
    return err;
}

struct error *permission_check_process(pid_t pid) {
    int code = proc_status_number(pid, "TracerPid:") ? EPERM : try_reading(pid);
    return code && code != ESRCH && code != ENOENT ? permission_explain(pid, code) : NULL;
}
