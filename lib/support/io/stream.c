#include "support/io/stream.h"

#include "support/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_SIZE = 64 << 10, STEP_SIZE = 1 << 20 };

// Reads past the head. `*got` is short only at the end of the input.
static struct error *stream_fill(struct stream *stream, char *room, size_t size, size_t *got) {
    for (*got = 0; *got < size;) {
        ssize_t count = stream->seekable ? pread(stream->fd, room + *got, size - *got,
                                                 (off_t)(stream->pos + *got))
                                         : read(stream->fd, room + *got, size - *got);
        if (count == 0)
            break;
        if (count > 0)
            *got += count;
        else if (errno != EINTR)
            return error_hint(error_errno("cannot read"), "check the file and its disk");
    }
    return NULL;
}

static struct error *stream_read_head(struct stream *stream) {
    struct stat status;
    stream->seekable = fstat(stream->fd, &status) == 0 && S_ISREG(status.st_mode) &&
                       lseek(stream->fd, 0, SEEK_CUR) == 0;
    if (stream->seekable)
        stream->size = status.st_size;
    else
        fcntl(stream->fd, F_SETPIPE_SZ, STEP_SIZE); // fewer switches between writer and reader
    VECTOR_RESERVE(&stream->head, HEAD_SIZE);
    TRY(stream_fill(stream, stream->head.items, HEAD_SIZE, &stream->head.count));
    if (stream->head.count)
        return NULL;
    return error_hint(error_new("the file is empty"),
                      "check that the command that wrote it succeeded, and record again");
}

struct error *stream_open(const char *path, struct stream **out) {
    SCOPED(stream_closep) struct stream *stream = xcalloc(1, sizeof(*stream));
    stream->fd = -1;
    struct stat status;
    bool is_directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (strcmp(path, "-") != 0)
        stream->path = is_directory ? xasprintf("%s/data", path) : xstrdup(path);
    stream->name = stream->path ? stream->path : "standard input";
    if (stream->path && is_directory && access(stream->path, F_OK) != 0)
        return error_hint(
            error_new("%s: a directory, but not one from perf record --threads", path),
            "name the recording itself");
    TRY(file_open(stream->path ? stream->path : path, &stream->fd));
    TRY(error_wrap(stream_read_head(stream), "%s", stream->name));
    *out = TAKE(stream);
    return NULL;
}

void stream_close(struct stream *stream) {
    if (!stream)
        return;
    closep(&stream->fd);
    buffer_deinit(&stream->head);
    free(stream->path);
    free(stream);
}

struct error *stream_read(struct stream *stream, size_t size, struct buffer *out) {
    struct text head = text_skip(stream_head(stream), stream->pos);
    size_t got = min_u64(size, head.size);
    buffer_put(out, head.data, got);
    stream->pos += got;
    // Growing by steps keeps a false size in a damaged file from being allocated.
    for (size -= got; size; size -= got) {
        size_t step = min_u64(size, STEP_SIZE);
        VECTOR_RESERVE(out, out->count + step);
        TRY(stream_fill(stream, out->items + out->count, step, &got));
        out->count += got;
        stream->pos += got;
        if (got < step)
            break;
    }
    if (stream->progress.update)
        stream->progress.update(stream->progress.context, stream->pos, stream->size);
    return NULL;
}

struct error *stream_seek(struct stream *stream, uint64_t pos) {
    if (stream->seekable) {
        stream->pos = min_u64(pos, stream->size);
        return NULL;
    }
    if (pos < stream->pos && stream->pos > stream->head.count)
        return error_hint(error_new("its parts are not in the order that a pipe needs"),
                          "save it to a file, and pass that");
    stream->pos = min_u64(pos, stream->pos);
    SCOPED(buffer_deinit) struct buffer skipped = {0};
    do {
        skipped.count = 0;
        TRY(stream_read(stream, min_u64(pos - stream->pos, STEP_SIZE), &skipped));
    } while (skipped.count);
    return NULL;
}
