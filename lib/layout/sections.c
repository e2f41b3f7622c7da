#include "layout/sections.h"

// Names are sorted as text, so every rank has as many digits.
enum { RANK_DIGITS = 7 };

char *hot_section_name(const char *kind, const struct hot_object *hot) {
    unsigned rank = hot->group ? hot->group : hot->rank;
    return xasprintf("%s.hot.%0*u.", kind, RANK_DIGITS, rank);
}

char *end_section_name(const char *kind, const struct hot_object *hot) {
    SCOPED(freep) char *section = hot_section_name(kind, hot);
    return xasprintf("%send", section);
}

char *cold_section_name(const char *kind, struct text symbol) {
    return xasprintf("%s.unlikely.0.%.*s", kind, TEXT_ARGS(symbol));
}
