// Reading and replacing whole files. The path "-" is standard input or standard output.
#pragma once

#include "support/containers/buffer.h"
#include "support/error.h"

// Opens a file or a pipe for reading. The descriptor is the caller's to close.
MUST_USE struct error *file_open(const char *path, int *fd);

// The limit on whatever is read whole into memory, and the error for more than that.
enum { FILE_MOST_BYTES = INT32_MAX };
MUST_USE struct error *error_too_large(const char *what);

// Appends all of `path` to `contents`.
MUST_USE struct error *file_read(const char *path, struct buffer *contents);

// Maps a regular file, for a reader that will look at little of it.
MUST_USE struct error *file_map(const char *path, struct text *contents);
void file_unmap(const struct text *contents);

// Replaces `path` in one step, so that a full disk or an interrupt leaves the old file whole.
// A device or a pipe is written in place, and a symbolic link keeps pointing at the new contents.
MUST_USE struct error *file_replace(const char *path, struct text contents);

// Writes all of `contents`, or returns false with errno set.
bool fd_write(int fd, struct text contents);

// The guard for a descriptor, which may be -1.
void closep(const int *fd);

// What follows the last slash.
const char *path_base(const char *path);

// Whether both paths lead to one regular file.
bool path_is_same_file(const char *a, const char *b);
