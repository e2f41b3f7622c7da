#include "convert/code/coverage.h"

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

void coverage_of(const struct spans *ranges, struct spans *runs) {
    SCOPED(vector_deinit) VECTOR(struct edge) edges = {0};
    VECTOR_RESERVE(&edges, 2 * ranges->count);
    VECTOR_FOR_EACH (range, ranges) {
        VECTOR_PUSH(&edges, (struct edge){range->from, range->count, true});
        VECTOR_PUSH(&edges, (struct edge){saturating_add(range->to, 1), range->count, false});
    }
    VECTOR_SORT(&edges, edge_compare);
    runs->count = 0;
    __extension__ unsigned __int128 sum = 0;
    size_t open = 0;
    VECTOR_FOR_EACH (edge, &edges) {
        if (open && edge[-1].address < edge->address)
            VECTOR_PUSH(runs, (struct span){edge[-1].address, edge->address - 1,
                                            sum > UINT64_MAX ? UINT64_MAX : (uint64_t)sum});
        open = edge->starts ? open + 1 : open - 1;
        sum = edge->starts ? sum + edge->count : sum - edge->count;
    }
}
