#include "support/io/path.h"

#include "support/containers/buffer.h"

char *path_resolve(const char *directory, const char *path) {
    SCOPED(freep) char *joined =
        *path == '/' || !*directory ? xstrdup(path) : xasprintf("%s/%s", directory, path);
    bool is_absolute = *joined == '/';
    SCOPED(vector_deinit) VECTOR(const char *) parts = {0};
    for (char *rest = joined, *part; (part = strsep(&rest, "/"));) {
        if (strcmp(part, "..") == 0 && parts.count && strcmp(*VECTOR_LAST(&parts), "..") != 0)
            parts.count--;
        else if (*part && strcmp(part, ".") != 0)
            VECTOR_PUSH(&parts, part);
    }
    SCOPED(buffer_deinit) struct buffer resolved = {0};
    for (size_t i = 0; i < parts.count; i++)
        buffer_printf(&resolved, "%s%s", i || is_absolute ? "/" : "", parts.items[i]);
    return xstrdup(buffer_string(&resolved));
}
