#include "support/demangle.h"

#include "support/alloc.h"

#include <libiberty/demangle.h>

static char *demangle_with(const char *symbol, int options) {
    char *readable = rust_demangle(symbol, options);
    if (!readable)
        readable = cplus_demangle_v3(symbol, options);
    return readable ? readable : xstrdup(symbol);
}

char *demangle(const char *symbol) {
    return demangle_with(symbol, DMGL_ANSI | DMGL_PARAMS);
}

char *demangle_briefly(const char *symbol) {
    return demangle_with(symbol, DMGL_ANSI);
}
