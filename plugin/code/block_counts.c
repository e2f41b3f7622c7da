// The part of block_layout.cpp that needs no C++.
#include "layout/plan.h"
#include "passes.h"
#include "support/io/file.h"
#include "support/text/quote.h"

#include <stdio.h>

bool has_block_counts(const struct plan *plan) {
    return plan->layouts.count;
}

bool find_block_counts(const struct plan *plan, const char *function, const char *unit,
                       struct block_counts *counts) {
    return plan_block_counts(plan, text_from(function), text_from(path_base(unit)), counts);
}

void warn_of_dropped_layouts(const char *source, const char *first, size_t count) {
    SCOPED(freep) char *others =
        count > 1 ? xasprintf(" and %zu more function%s", count - 1, plural(count - 1)) : NULL;
    SCOPED(freep) char *message =
        xasprintf("%s: dropped the block layout of %s%s, which no longer matches the code", source,
                  first, others ? others : "");
    SCOPED(freep) char *printable = quote_for_terminal(message);
    fprintf(
        stderr,
        "hearth: warning: %s\n"
        "hint: the rest of the profile still applies; for a new layout, repeat the second round "
        "with this build's source and flags\n",
        printable);
}
