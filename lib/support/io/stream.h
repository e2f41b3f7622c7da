// A file or a pipe, read from front to back, whose first bytes can be looked at beforehand.
#pragma once

#include "support/containers/buffer.h"
#include "support/error.h"

struct progress {
    void (*update)(void *context, uint64_t done, uint64_t total); // `total` is 0 for a pipe
    void *context;
};

struct stream {
    const char *name; // for messages
    char *path;       // null for standard input
    int fd;
    bool seekable;
    uint64_t size; // when seekable
    uint64_t pos;
    struct buffer head;
    struct progress progress;
};

// "-" is standard input, and a directory stands for the file "data" in it. An empty file is refused.
MUST_USE struct error *stream_open(const char *path, struct stream **out);
void stream_close(struct stream *stream);
DEFINE_GUARD(struct stream, stream_close)

// The first 64 KiB, or all of a shorter input. Reading still starts at the first byte.
static inline struct text stream_head(const struct stream *stream) {
    return buffer_text(&stream->head);
}

// Appends `size` bytes to `out`, or fewer at the end of the input.
MUST_USE struct error *stream_read(struct stream *stream, size_t size, struct buffer *out);

// Moves to `pos`, or to the end if that comes first. A pipe can only go back within its head.
MUST_USE struct error *stream_seek(struct stream *stream, uint64_t pos);
