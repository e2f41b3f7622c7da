#include "execution/spans.h"

#include <assert.h>

static int span_compare(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

void spans_sort(struct spans *spans) {
    VECTOR_SORT(spans, span_compare);
    size_t kept = 0;
    VECTOR_FOR_EACH (span, spans) {
        if (kept && span_compare(&spans->items[kept - 1], span) == 0)
            count_add(&spans->items[kept - 1].count, span->count);
        else
            spans->items[kept++] = *span;
    }
    spans->count = kept;
}

struct spans spans_from(const struct spans *spans, uint64_t from) {
    size_t first = VECTOR_BISECT(span, spans, span->from < from), end = first;
    while (end < spans->count && spans->items[end].from == from)
        end++;
    return (struct spans){.items = end > first ? &spans->items[first] : NULL, .count = end - first};
}

// A range starts at an edge, or ended just before it.
struct edge {
    uint64_t address;
    uint64_t count;
    bool starts;
};

static int edge_compare(const void *left, const void *right) {
    const struct edge *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : COMPARE(b->starts, a->starts);
}

void coverage_of(const struct spans *ranges, struct spans *coverage) {
    SCOPED(vector_deinit) VECTOR(struct edge) edges = {0};
    VECTOR_RESERVE(&edges, 2 * ranges->count);
    VECTOR_FOR_EACH (range, ranges) {
        VECTOR_PUSH(&edges, (struct edge){range->from, range->count, true});
        VECTOR_PUSH(&edges, (struct edge){saturating_add(range->to, 1), range->count, false});
    }
    VECTOR_SORT(&edges, edge_compare);
    coverage->count = 0;
    __extension__ unsigned __int128 sum = 0;
    size_t open = 0;
    VECTOR_FOR_EACH (edge, &edges) {
        if (open && edge[-1].address < edge->address)
            VECTOR_PUSH(coverage, (struct span){edge[-1].address, edge->address - 1,
                                                sum > UINT64_MAX ? UINT64_MAX : (uint64_t)sum});
        assert(edge->starts || open);
        open = edge->starts ? open + 1 : open - 1;
        sum = edge->starts ? sum + edge->count : sum - edge->count;
    }
}
