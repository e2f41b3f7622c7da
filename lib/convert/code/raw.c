#include "convert/code/raw.h"

static int span_compare(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

void spans_settle(struct spans *spans) {
    VECTOR_SORT(spans, span_compare);
    size_t kept = 0;
    VECTOR_FOR_EACH (span, spans) {
        if (kept && span_compare(&spans->items[kept - 1], span) == 0)
            spans->items[kept - 1].count = saturating_add(spans->items[kept - 1].count, span->count);
        else
            spans->items[kept++] = *span;
    }
    spans->count = kept;
}

void raw_profile_deinit(struct raw_profile *raw) {
    VECTOR_FOR_EACH (group, &raw->groups) {
        vector_deinit(&group->ranges);
        vector_deinit(&group->branches);
    }
    vector_deinit(&raw->groups);
    arena_deinit(&raw->arena);
}
