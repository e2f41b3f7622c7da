#include "support/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void *require_memory(void *memory) {
    if (memory)
        return memory;
    fputs("error: out of memory\n", stderr);
    exit(1);
}

void *xmalloc(size_t size) {
    return require_memory(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size) {
    return require_memory(calloc(count ? count : 1, size ? size : 1));
}

void *xcalloc_huge(size_t count, size_t size) {
    char *memory = xcalloc(count, size);
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (count * size >= skipped + HUGE_PAGE)
        madvise(memory + skipped, align_down(count * size - skipped, HUGE_PAGE), MADV_HUGEPAGE);
    return memory;
}

void *xrealloc(void *memory, size_t size) {
    return xreallocarray(memory, 1, size);
}

void *xreallocarray(void *memory, size_t count, size_t size) {
    return require_memory(reallocarray(memory, count ? count : 1, size));
}

char *xstrdup(const char *text) {
    return require_memory(strdup(text));
}

char *xstrndup(const char *text, size_t length) {
    return require_memory(strndup(text, length));
}

char *xasprintf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    return text;
}

char *xvasprintf(const char *format, va_list arguments) {
    char *text;
    return require_memory(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void freep(void *guarded) {
    void *memory;
    memcpy((void *)&memory, guarded, sizeof(memory));
    free(memory);
}
