#include "hearth/viewing.h"
#include "report/terminal.h"
#include "support/io/file.h"

enum { OPTION_MIN_MATCH = OPTION_AFTER_VIEWING, OPTION_JSON, NAMED_FUNCTIONS = 10 };

static const struct command_option options[] = {
    {OPTION_BINARY, "binary", "FILE", "the new build"},
    {OPTION_MIN_MATCH, "min-match", "PERCENT", "the least that must still fit (default: 90)"},
    {OPTION_JSON, "json", NULL, "print JSON"},
    {0},
};

static struct error *check(const struct viewing *viewing, const char *path, double least,
                           bool as_json) {
    SCOPED(json_releasep) json_object *facts = NULL;
    TRY(viewing_gather(viewing, path, &facts));
    json_object *view = json_member(facts, "staleness");
    bool has_code = json_count(json_member(view, "code"), "total");
    json_object *match = json_member(view, has_code ? "code" : "data");
    double percent =
        100 * json_real(match, "matching") / (double)max_u64(json_count(match, "total"), 1);
    json_set_share(view, "match", json_count(match, "matching"), json_count(match, "total"));
    json_set_flag(view, "passed", percent >= least);
    SCOPED(buffer_deinit) struct buffer out = {0};
    if (as_json)
        json_write(view, &out);
    else
        terminal_write(facts, view_bit("staleness"), &out);
    TRY(file_replace("-", buffer_text(&out)));
    if (percent >= least)
        return NULL;
    return error_hint(error_new("%s: only %.1f%% of it still fits %s, which is below %g%%", path,
                                percent, viewing->binary, least),
                      "record the new build, and convert again");
}

static int run(struct arguments *arguments) {
    struct viewing viewing = {.options = {.omit_source = true, .most_rows = NAMED_FUNCTIONS}};
    double least = 90;
    bool as_json = false;
    for (int key; (key = arguments_next(arguments));) {
        if (key == OPTION_MIN_MATCH)
            least = arguments_real(arguments, 0, 100);
        else
            viewing_take_option(&viewing, arguments);
        as_json |= key == OPTION_JSON;
    }
    const char *path = arguments_only_operand(arguments, "profile");
    if (!viewing.binary)
        usage_error(arguments, "expected --binary FILE");
    return diagnose(check(&viewing, path, least, as_json));
}

const struct command check_command = {
    .name = "check",
    .summary = "fail if a profile no longer fits a build",
    .usage = "PROFILE --binary FILE [--min-match PERCENT] [--json]",
    .description =
        "A gate for continuous integration. Says how much of the profile's counts still "
        "fit the binary, names the hottest functions that changed, and exits with 1 if "
        "too little fits. The binary needs -g, or to have been built with hearth flags.\n"
        "\n"
        "  hearth check app.prof --binary build/app --min-match 85",
    .options = options,
    .run = run,
};
