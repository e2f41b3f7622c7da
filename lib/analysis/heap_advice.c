#include "analysis/heap_advice.h"

static const double least_allocator_share = 0.05;

// A processor remembers 1,500 to 3,000 pages, and samples show only some of those in use.
enum { LEAST_PAGES = 1000 };

struct heap_advice heap_advice_of(const struct profile *profile) {
    struct heap_advice advice = {0};
    uint64_t branches = 0, allocator_branches = 0;
    TABLE_FOR_EACH (row, &profile->tables, heaps) {
        count_add(&advice.examined, row->accesses);
        count_add(&branches, row->branches);
        count_add(&allocator_branches, row->allocator_branches);
        advice.pages = max_u64(advice.pages, row->pages);
    }
    advice.allocator_share = branches ? (double)allocator_branches / (double)branches : -1;
    advice.may_gain_from_allocator = advice.allocator_share >= least_allocator_share;
    advice.may_gain_from_huge_pages = advice.pages >= LEAST_PAGES;
    return advice;
}
