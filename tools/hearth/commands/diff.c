#include "hearth/viewing.h"
#include "report/terminal.h"
#include "support/io/file.h"

enum { OPTION_JSON = OPTION_AFTER_VIEWING };

static const struct command_option options[] = {
    {'n', "top", "N",
     "keep the N largest changes of each kind, or all for 0 (text: 20, JSON: all)"},
    {OPTION_JSON, "json", NULL, "print JSON"},
    {0},
};

static struct error *diff(const struct viewing *viewing, const char *path, bool as_json) {
    SCOPED(json_releasep) json_object *facts = NULL;
    SCOPED(buffer_deinit) struct buffer out = {0};
    TRY(viewing_gather(viewing, path, &facts));
    if (as_json)
        json_write(json_member(facts, "diff"), &out);
    else
        terminal_write(facts, view_bit("diff"), &out);
    return file_replace("-", buffer_text(&out));
}

static int run(struct arguments *arguments) {
    struct viewing viewing = {.options.omit_source = true};
    bool as_json = false, has_limit = false;
    for (int key; (key = arguments_next(arguments));) {
        viewing_take_option(&viewing, arguments);
        as_json |= key == OPTION_JSON;
        has_limit |= key == 'n';
    }
    if (arguments->operand_count != 2)
        usage_error(arguments, "expected two profiles, but got %zu", arguments->operand_count);
    if (!has_limit && !as_json)
        viewing.options.most_rows = DEFAULT_TEXT_ROWS;
    viewing.baseline = arguments->operands[0];
    return diagnose(diff(&viewing, arguments->operands[1], as_json));
}

const struct command diff_command = {
    .name = "diff",
    .summary = "show what changed between two profiles",
    .usage = "OLD NEW [--json] [OPTION]...",
    .description = "Lists the functions, static objects and fields whose share changed, and says "
                   "which changes are within the noise of sampling.\n"
                   "\n"
                   "  hearth diff last-week.prof app.prof",
    .options = options,
    .run = run,
};
