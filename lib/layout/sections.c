#include "layout/sections.h"

// Names are sorted as text, so every rank has as many digits.
enum { RANK_DIGITS = 7 };

// A section of another name might lose its protection after relocation. And an object that passes
// between threads misses the cache wherever it lies.
static bool deserves_output_section(const char *kind, const struct hot_object *hot) {
    return strcmp(kind, ".data.rel.ro") != 0 &&
           (hot->sharing == SHARING_NONE || hot->sharing == SHARING_ONE_THREAD);
}

// Ranks are rounded down to a power of two, so that there are few output sections.
static char *output_section_name(const char *kind, const struct hot_object *hot) {
    if (hot->group)
        return xasprintf(".hot%s.%0*u.thread.", kind, RANK_DIGITS, hot->group);
    return xasprintf(".hot%s.%0*u.", kind, RANK_DIGITS, 1U << (31 - __builtin_clz(hot->rank | 1)));
}

char *hot_section_name(enum naming naming, const char *kind, const struct hot_object *hot) {
    if (naming == NAMING_FOR_MOLD && deserves_output_section(kind, hot))
        return output_section_name(kind, hot);
    return xasprintf("%s.hot.%0*u.", kind, RANK_DIGITS, hot->group ? hot->group : hot->rank);
}

char *end_section_name(enum naming naming, const char *kind, const struct hot_object *hot) {
    SCOPED(freep) char *section = hot_section_name(naming, kind, hot);
    return xasprintf("%send", section);
}

char *cold_section_name(const char *kind, struct text symbol) {
    return xasprintf("%s.unlikely.0.%.*s", kind, TEXT_ARGS(symbol));
}
