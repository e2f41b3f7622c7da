#include "record/job.h"

#include "support/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

// These go round the C library, which keeps two signals for its threads. The recorder has none.
static void set_blocked(int how, const sigset_t *set, sigset_t *before) {
    syscall(SYS_rt_sigprocmask, how, set, before, (NSIG - 1) / CHAR_BIT);
}

static sigset_t only(int signal) {
    sigset_t set = {0};
    memcpy(&set, &(uint64_t){(uint64_t)1 << (signal - 1)}, sizeof(uint64_t));
    return set;
}

// A fault of the recorder's own still ends it, since the kernel does not let that be blocked.
void signals_take_over(struct signal_state *before, sigset_t *awaited) {
    memset(awaited, UCHAR_MAX, sizeof(*awaited));
    set_blocked(SIG_BLOCK, awaited, &before->blocked);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &before->on_child);
}

// Answers each signal number with whether that signal is pending, until the recorder goes.
static _Noreturn void serve_as_witness(int socket) {
    prctl(PR_SET_NAME, "signal-witness");
    dup2(socket, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    for (unsigned char signal; read(STDIN_FILENO, &signal, 1) == 1;) {
        sigset_t set = only(signal);
        bool was_pending = sigtimedwait(&set, NULL, &(struct timespec){0}) == signal;
        send(STDIN_FILENO, &was_pending, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

// It is orphaned at once, so that the command is the recorder's only child.
static struct error *start_witness(struct job *job) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_errno("cannot make a socket");
    job->witness = ends[0];
    setsockopt(job->witness, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1},
               sizeof(struct timeval));
    SCOPED(closep) int far_end = ends[1];
    pid_t parent = fork();
    if (parent < 0)
        return error_errno("cannot start a process");
    if (parent == 0 && fork() == 0)
        serve_as_witness(far_end);
    if (parent == 0)
        _exit(0);
    waitpid(parent, NULL, 0);
    return NULL;
}

static bool was_sent_to_group(const struct job *job, unsigned char signal) {
    bool was_pending;
    return send(job->witness, &signal, 1, MSG_NOSIGNAL) == 1 &&
           read(job->witness, &was_pending, 1) == 1 && was_pending;
}

static _Noreturn void become(char *const *command, const struct signal_state *signals, int report) {
    sigaction(SIGCHLD, &signals->on_child, NULL);
    set_blocked(SIG_SETMASK, &signals->blocked, NULL);
    execvp(command[0], command);
    int code = errno;
    fd_write(report, (struct text){(const char *)&code, sizeof(code)});
    _exit(EXIT_CANNOT_RUN);
}

static struct error *explain_failed_exec(struct job *job, const char *program, int code) {
    waitpid(job->pid, NULL, 0);
    job->status = W_EXITCODE(code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, 0);
    struct error *err = error_new("%s: cannot run: %s", program, strerror(code));
    if (code == ENOENT && !strchr(program, '/') && access(program, X_OK) == 0)
        return error_hint(err, "write ./%s for the program in this folder", program);
    return err;
}

struct error *job_start(struct job *job, char *const *command, const struct signal_state *signals) {
    *job = (struct job){.witness = -1, .status = W_EXITCODE(EXIT_FAILURE, 0)};
    TRY(start_witness(job));
    // Orphans must stay descendants, to be found and for Yama to allow pausing them.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno("cannot make a pipe");
    SCOPED(closep) int report = ends[0];
    job->pid = fork();
    if (job->pid == 0)
        become(command, signals, ends[1]);
    int code = errno;
    close(ends[1]);
    if (job->pid < 0)
        return error_new("cannot start a process: %s", strerror(code));
    if (read(report, &code, sizeof(code)) == sizeof(code))
        return explain_failed_exec(job, command[0], code);
    return NULL;
}

void job_deinit(struct job *job) {
    closep(&job->witness);
}

void job_note_change(struct job *job, const siginfo_t *change) {
    job->stopped_by = change->si_code == CLD_STOPPED ? change->si_status : 0;
    if (change->si_code == CLD_STOPPED || change->si_code == CLD_CONTINUED)
        return;
    job->has_ended = true;
    job->status = change->si_code == CLD_EXITED ? W_EXITCODE(change->si_status, 0)
                                                : W_EXITCODE(0, change->si_status);
}

void job_relay(struct job *job, const siginfo_t *info) {
    int signal = info->si_signo;
    if (signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU)
        job->stop_request = signal;
    if (signal == SIGCONT)
        job->stop_request = 0;
    if (was_sent_to_group(job, signal))
        return;
    if (info->si_code == SI_QUEUE)
        sigqueue(job->pid, signal, info->si_value);
    else
        kill(job->pid, signal);
}

static bool is_foreground_job(void) {
    SCOPED(closep) int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return terminal >= 0 && tcgetpgrp(terminal) == getpid();
}

// Whoever else stopped the command alone will also continue it alone, and not the recorder.
bool job_should_stop(const struct job *job) {
    return job->stopped_by && (job->stop_request || is_foreground_job());
}

// The terminal's own signal may still be pending. Raising first makes one stop of the two.
void job_stop(struct job *job) {
    sigset_t set = only(job->stopped_by);
    raise(job->stopped_by);
    set_blocked(SIG_UNBLOCK, &set, NULL);
    set_blocked(SIG_BLOCK, &set, NULL);
    job->stopped_by = job->stop_request = 0;
}

void job_exit_like(int status) {
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    // The recorder's core must not replace the command's.
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t set = only(WTERMSIG(status));
    signal(WTERMSIG(status), SIG_DFL);
    set_blocked(SIG_UNBLOCK, &set, NULL);
    kill(getpid(), WTERMSIG(status));
    exit(EXIT_SIGNAL_BASE + WTERMSIG(status));
}
