// BOLT's pre-aggregated text: `B FROM TO COUNT MISPREDICTIONS` for a taken branch, and
// `F FIRST LAST COUNT` for code that ran straight through. Addresses are in hex.
#include "execution/counts.h"
#include "execution/spans.h"
#include "report/export.h"

#include <inttypes.h>

static struct spans sorted_spans(const struct table *table) {
    struct spans spans = {0};
    const struct span_row *rows = (const struct span_row *)table->rows;
    for (size_t i = 0; i < table->count; i++)
        VECTOR_PUSH(&spans, (struct span){rows[i].from, rows[i].to, rows[i].count});
    spans_sort(&spans);
    return spans;
}

static struct error *check_one_build(const struct profile *profile) {
    if (!TABLE_COUNT(&profile->tables, ranges))
        return error_hint(error_new("the profile has no counts by address"),
                          "convert the recording again, without --format text");
    struct name build = TABLE_ROWS(&profile->tables, ranges)->build_id;
    TABLE_FOR_EACH (range, &profile->tables, ranges)
        if (range->build_id.id != build.id)
            return error_hint(error_new("the profile is of several binaries, and BOLT takes one"),
                              "convert the recordings of that one alone, with --binary");
    return NULL;
}

struct error *bolt_write(const struct profile *profile, struct warnings *warnings,
                         struct buffer *out) {
    TRY(check_one_build(profile));
    TABLE_FOR_EACH (run, &profile->tables, runs)
        if (run->used &&
            text_is(text_from(names_string(&profile->names, run->method)), METHOD_TIMER))
            warnings_add(warnings,
                         error_hint(error_new("timer samples have no branches for BOLT to follow"),
                                    "record with hearth record, or with perf record -b"));
    SCOPED(vector_deinit) struct spans branches =
        sorted_spans(&profile->tables.by_id[TABLE_branches]);
    SCOPED(vector_deinit) struct spans ranges = sorted_spans(&profile->tables.by_id[TABLE_ranges]);
    VECTOR_FOR_EACH (branch, &branches)
        buffer_printf(out, "B %s%" PRIx64 " %" PRIx64 " %" PRIu64 " 0\n",
                      branch->from == ADDRESS_EXTERNAL ? "X:" : "", branch->from, branch->to,
                      branch->count);
    VECTOR_FOR_EACH (range, &ranges)
        buffer_printf(out, "F %" PRIx64 " %" PRIx64 " %" PRIu64 "\n", range->from, range->to,
                      range->count);
    return NULL;
}
