// What the heap costs, and what to try about it.
#include "analysis/heap_advice.h"
#include "report/views/views.h"

#include <inttypes.h>

void view_heap(struct subject *subject) {
    struct heap_advice advice = heap_advice_of(subject->profile);
    if (!advice.examined)
        return;
    json_object *heap = json_set_object(subject->facts, "heap");
    json_set_format(heap, "coverage", "These come from %.1f%% of all accesses.",
                    percent(advice.examined, subject->sharing.accesses));
    json_set_flag(heap, "try_mimalloc", advice.may_gain_from_allocator);
    json_set_flag(heap, "try_huge_pages", advice.may_gain_from_huge_pages);
    json_set_count(heap, "pages", advice.pages);
    if (advice.allocator_share < 0) {
        json_set_string(heap, "allocator",
                        "Without branch stacks, the allocator's share is not known.");
    } else {
        json_set_real(heap, "allocator_share", advice.allocator_share);
        json_set_format(heap, "allocator", "malloc and free take %.0f%% of the branches. %s",
                        100 * advice.allocator_share,
                        advice.may_gain_from_allocator
                            ? "Try hearth flags --mimalloc, and keep it if it measures faster."
                            : "Another allocator has little to gain.");
    }
    json_set_format(heap, "paging", "The samples touch %" PRIu64 " page%s of the heap. %s",
                    advice.pages, plural(advice.pages),
                    advice.may_gain_from_huge_pages
                        ? "Try hearth flags --huge-pages, and keep it if it measures faster."
                        : "Huge pages have little to gain.");
}
