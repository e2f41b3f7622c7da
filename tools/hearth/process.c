#include "hearth/process.h"

#include "record/clock.h"
#include "support/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SHOWN_BYTES = 16 << 10 };

static void read_end(int fd, uint64_t most_bytes, struct buffer *out) {
    uint64_t size = lseek(fd, 0, SEEK_END), wanted = min_u64(size, most_bytes);
    VECTOR_RESERVE(out, wanted + 1);
    ssize_t got = pread(fd, out->items, wanted, (off_t)(size - wanted));
    out->count = got > 0 ? got : 0;
}

static struct error *explain_failure(struct process_job job, int status, int log) {
    SCOPED(buffer_deinit) struct buffer end = {0};
    read_end(log, MOST_SHOWN_BYTES, &end);
    if (end.count && *VECTOR_LAST(&end) != '\n')
        buffer_put_u8(&end, '\n');
    fd_write(STDERR_FILENO, buffer_text(&end));
    const char *command = strcmp(job.arguments[0], "/bin/sh") == 0 ? job.arguments[2] : NULL;
    struct error *err =
        WIFSIGNALED(status)
            ? error_new("%s was ended by a signal: %s", job.title, strsignal(WTERMSIG(status)))
            : error_new("%s failed with status %d", job.title, WEXITSTATUS(status));
    if (job.hint)
        return error_hint(err, "%s", job.hint);
    return command ? error_hint(err, "make this command succeed: %s", command) : err;
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct error *process_run(struct process_job job, struct process_cost *cost) {
    SCOPED(closep) int log = memfd_create("log", MFD_CLOEXEC);
    SCOPED(closep) int output = job.drops_output ? open("/dev/null", O_WRONLY | O_CLOEXEC)
                                : job.output     ? memfd_create("output", MFD_CLOEXEC)
                                                 : fcntl(log, F_DUPFD_CLOEXEC, 0);
    if (log < 0 || output < 0)
        return error_errno("cannot start %s", job.title);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!job.shows_errors)
        posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t pid;
    uint64_t start = clock_now();
    errno = posix_spawn(&pid, job.arguments[0], &actions, NULL, (char *const *)job.arguments,
                        job.environment ? job.environment : environ);
    int status = errno;
    posix_spawn_file_actions_destroy(&actions);
    struct rusage usage;
    if (status || wait4(pid, &status, 0, &usage) != pid)
        return error_errno("cannot run %s", job.title);
    if (cost)
        *cost = (struct process_cost){(double)(clock_now() - start) / SECOND,
                                      seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
                                      (uint64_t)usage.ru_maxrss << 10};
    if (status)
        return explain_failure(job, status, log);
    if (job.output)
        read_end(output, FILE_MOST_BYTES, job.output);
    return NULL;
}
