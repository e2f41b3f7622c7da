#include "hearth/second_round.h"

#include "generate/machine_code.h"
#include "layout/plan.h"
#include "profile/io.h"
#include "profile/marks.h"
#include "support/text/quote.h"

// Given tables, the plugin would compile other code than the second round had recorded.
struct error *second_round_check(const struct profile *profile, const char *path) {
    if (TABLE_COUNT(&profile->tables, runs))
        return NULL;
    return error_hint(error_new("%s: a second round needs a profile with Hearth's tables", path),
                      "make it with hearth convert, without --format text");
}

struct error *second_round_begin(struct profile *profile, const char *path) {
    TRY(profile_read_tables(profile, path, UINT64_MAX));
#define FORGET(table, row_type) table_deinit(&profile->tables.by_id[TABLE_##table]);
    MACHINE_TABLES(FORGET)
#undef FORGET
    return second_round_check(profile, path);
}

static struct error *check_stamp(const struct profile *profile, const char *path,
                                 const struct binary *binary) {
    SCOPED(plan_deinit) struct plan plan = {0};
    plan_build(&plan, profile);
    SCOPED(freep) char *stamp = xasprintf(STAMP_FORMAT, plan_stamp(&plan));
    struct text marks = binary_section_contents(binary, MARKS_SECTION);
    if (marks.size && memmem(marks.data, marks.size, stamp, strlen(stamp)))
        return NULL;
    return error_new("%s: it was not built with the profile %s, so its layout would not match",
                     binary_info(binary)->path, path);
}

struct error *second_round_add(struct profile *profile, const char *path,
                               const struct execution *execution) {
    SCOPED(freep) char *quoted = quote_for_typing(path);
    struct error *err = check_stamp(profile, path, execution->binary);
    if (!err)
        err = generate_blocks(execution, profile);
    TRY(error_hint(err, "build it with $(hearth flags --record %s), and record that", quoted));
    generate_spans(execution, profile);
    if (TABLE_COUNT(&profile->tables, edges))
        return NULL;
    return error_hint(error_new("%s: its samples show no branch from one block to another",
                                binary_info(execution->binary)->path),
                      "record for longer, with hearth record or perf record -b");
}
