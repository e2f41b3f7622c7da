#include "support/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 64 << 10 };

void closep(const int *fd) {
    if (*fd >= 0)
        close(*fd);
}

const char *path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct error *file_open(const char *path, int *fd) {
    *fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (*fd >= 0)
        return NULL;
    const char *hint = errno == EACCES ? "make the file readable by this user" : "check the path";
    return error_hint(error_errno("%s: cannot open", path), "%s", hint);
}

struct error *error_too_large(const char *what) {
    return error_hint(error_new("%s: too large: the limit is 2 GiB", what),
                      "check that this is the right file; only perf's recordings may be larger");
}

struct error *file_read(const char *path, struct buffer *contents) {
    SCOPED(closep) int fd = -1;
    TRY(file_open(path, &fd));
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_size > FILE_MOST_BYTES)
        return error_too_large(path);
    while (contents->count <= FILE_MOST_BYTES - READ_STEP) {
        VECTOR_RESERVE(contents, contents->count + READ_STEP);
        char *room = contents->items + contents->count;
        ssize_t got = read(fd, room, contents->capacity - contents->count);
        if (got == 0)
            return NULL;
        if (got > 0)
            contents->count += got;
        else if (errno != EINTR)
            return error_hint(error_errno("%s: cannot read", path), "check the path");
    }
    return error_too_large(path);
}

struct error *file_map(const char *path, struct text *contents) {
    SCOPED(closep) int fd = -1;
    TRY(file_open(path, &fd));
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return error_hint(error_new("%s: not a regular file", path), "check the path");
    const char *data =
        status.st_size ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : "";
    if (data == MAP_FAILED)
        return error_errno("%s: cannot read", path);
    *contents = (struct text){data, status.st_size};
    return NULL;
}

void file_unmap(const struct text *contents) {
    if (contents->size)
        munmap((void *)contents->data, contents->size);
}

bool fd_write(int fd, struct text contents) {
    while (contents.size) {
        ssize_t written = write(fd, contents.data, contents.size);
        if (written < 0 && errno != EINTR)
            return false;
        contents = text_skip(contents, written < 0 ? 0 : written);
    }
    return true;
}

static struct error *write_error(const char *path) {
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return error_hint(error_errno("%s: cannot write", path), "%s",
                      full ? "free some space, or write to another disk"
                           : "name a file in a directory that exists and that you can write to");
}

static bool write_in_place(const char *path, struct text contents) {
    SCOPED(closep) int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && fd_write(fd, contents);
}

// `old` is the file being replaced, or null. Leaves errno set on failure.
static bool write_and_rename(const char *path, const struct stat *old, struct text contents) {
    int directory_length = (int)(path_base(path) - path);
    SCOPED(freep) char *draft = xasprintf("%.*s.hearth-%d.tmp", directory_length, path, gettid());
    unlink(draft);
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    bool whole = fd_write(fd, contents) && (!old || fchmod(fd, old->st_mode & 0777) == 0);
    whole &= close(fd) == 0;
    if (whole && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

static void discard_signal(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigtimedwait(&set, NULL, &(struct timespec){0});
}

struct error *file_replace(const char *path, struct text contents) {
    if (strcmp(path, "-") == 0)
        return fd_write(STDOUT_FILENO, contents) ? NULL : write_error("standard output");
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_in_place(path, contents) ? NULL : write_error(path);

    // Signals wait, so that an interrupt cannot leave the draft behind.
    SCOPED(freep) char *target = realpath(path, NULL);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool replaced = write_and_rename(target ? target : path, exists ? &old : NULL, contents);
    struct error *err = replaced ? NULL : write_error(path);
    if (err)
        discard_signal(SIGXFSZ); // the error says it better
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return err;
}

bool path_is_same_file(const char *a, const char *b) {
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && S_ISREG(x.st_mode) && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}
