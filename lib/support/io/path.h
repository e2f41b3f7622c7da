// Paths as text. Nothing here looks at the file system.
#pragma once

#include "support/text/text.h"

// `path` as seen from `directory`, with no "." or ".." left to resolve. The caller frees it.
char *path_resolve(const char *directory, const char *path);

// What follows the first slash, or null if there is none.
static inline const char *path_shorten(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}
