// Allocation that cannot fail: running out of memory ends the process with one message.
#pragma once

#include "support/base.h"

#include <stdarg.h>

// For what a library allocates. Returns `memory`, unless it is null.
void *require_memory(void *memory);

void *xmalloc(size_t size);
void *xcalloc(size_t count, size_t size);
// For memory that is used all over, where small pages would each fault, and then miss the TLB.
void *xcalloc_huge(size_t count, size_t size);
void *xrealloc(void *memory, size_t size); // for libiberty, which would bring its own xmalloc
void *xreallocarray(void *memory, size_t count, size_t size);
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t length);
PRINTF_LIKE(1) char *xasprintf(const char *format, ...);
char *xvasprintf(const char *format, va_list arguments);

// The guard for any pointer from the functions above.
void freep(void *guarded);
