#include "record/job.h"

#include "record/clock.h"
#include "record/process/proc.h"
#include "support/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };
enum { FROM_WITNESS = 0x48525448 };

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

static bool take_pending(int signal) {
    sigset_t set = only(signal);
    return sigtimedwait(&set, NULL, &(struct timespec){0}) == signal;
}

static bool is_stopped(pid_t pid) {
    struct task_stat stat;
    return proc_task_stat(pid, pid, &stat) && (stat.state == 'T' || stat.state == 't');
}

struct request {
    int signal;    // to be told whether it is pending, or 0
    pid_t command; // to be watched until the next request, or 0
};

// Whoever stopped the command alone will also continue it alone, and the recorder must follow.
static void watch_command(pid_t command, pid_t recorder) {
    enum { MILLISECONDS = 20 };
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, MILLISECONDS) == 0)
        if (!is_stopped(command) && is_stopped(recorder))
            sigqueue(recorder, SIGCONT, (union sigval){.sival_int = FROM_WITNESS});
}

// Serves requests until the recorder goes.
static _Noreturn void serve_as_witness(int socket, pid_t recorder) {
    prctl(PR_SET_NAME, "signal-witness");
    dup2(socket, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    for (struct request request;
         read(STDIN_FILENO, &request, sizeof(request)) == sizeof(request);) {
        if (request.signal)
            send(STDIN_FILENO, &(bool){take_pending(request.signal)}, 1, MSG_NOSIGNAL);
        if (request.command)
            watch_command(request.command, recorder);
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
    pid_t recorder = getpid(), parent = fork();
    if (parent < 0)
        return error_errno("cannot start a process");
    if (parent == 0 && fork() == 0)
        serve_as_witness(far_end, recorder);
    if (parent == 0)
        _exit(0);
    waitpid(parent, NULL, 0);
    return NULL;
}

static bool ask_witness(const struct job *job, struct request request) {
    return send(job->witness, &request, sizeof(request), MSG_NOSIGNAL) == sizeof(request);
}

static bool witness_got(const struct job *job, int signal) {
    bool was_pending;
    return ask_witness(job, (struct request){.signal = signal}) &&
           read(job->witness, &was_pending, 1) == 1 && was_pending;
}

// timeout(1) signals its child, and then at once its group. For the command alone the two would
// merge, unless the signal is a real-time one, which is queued.
static bool was_sent_to_group(const struct job *job, int signal) {
    if (signal >= __SIGRTMIN)
        return witness_got(job, signal);
    nanosleep(&(struct timespec){.tv_nsec = 5L * MILLISECOND}, NULL);
    if (!witness_got(job, signal))
        return false;
    if (signal != SIGCHLD)
        take_pending(signal);
    return true;
}

// While the recorder holds them too, the command's close would give no end of file, and free no
// lock. The recorder's own descriptors are those that exec closes. It still needs standard error.
static void close_inherited_files(void) {
    SCOPED(vector_deinit) struct pid_list descriptors = {0};
    proc_list(&descriptors, "/proc/self/fd");
    SCOPED(closep) int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    VECTOR_FOR_EACH (fd, &descriptors) {
        if (*fd == STDERR_FILENO || fcntl(*fd, F_GETFD) != 0)
            continue;
        if (*fd > STDERR_FILENO || dup2(nothing, *fd) < 0)
            close(*fd);
    }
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
    close_inherited_files();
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
    bool is_queued = info->si_code == SI_QUEUE;
    if ((signal == SIGCONT && is_queued && info->si_value.sival_int == FROM_WITNESS) ||
        was_sent_to_group(job, signal))
        return;
    if (is_queued)
        sigqueue(job->pid, signal, info->si_value);
    else
        kill(job->pid, signal);
}

// The terminal's own signal may still be pending. Raising first makes one stop of the two.
void job_stop(struct job *job) {
    sigset_t set = only(job->stopped_by);
    ask_witness(job, (struct request){.command = job->pid});
    raise(job->stopped_by);
    set_blocked(SIG_UNBLOCK, &set, NULL);
    set_blocked(SIG_BLOCK, &set, NULL);
    ask_witness(job, (struct request){0});
    job->stopped_by = 0;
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
