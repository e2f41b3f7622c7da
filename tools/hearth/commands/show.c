#include "hearth/viewing.h"
#include "report/terminal.h"
#include "support/io/file.h"

enum { OPTION_VIEW = OPTION_AFTER_VIEWING, OPTION_JSON };

static const struct command_option options[] = {
    {OPTION_VIEW, "view", VIEW_NAMES, "show this view in full; may be repeated"},
    {'n', "top", "N", "keep the N hottest rows of each list, or all for 0 (text: 20, JSON: all)"},
    {OPTION_JSON, "json", NULL, "print JSON, with every view unless some are chosen"},
    VIEWING_OPTIONS,
    {0},
};

static struct error *show(const struct viewing *viewing, const char *path, unsigned views,
                          bool as_json) {
    SCOPED(json_releasep) json_object *facts = NULL;
    SCOPED(buffer_deinit) struct buffer out = {0};
    TRY(viewing_gather(viewing, path, &facts));
    if (views)
        facts_keep_views(facts, views);
    if (as_json)
        json_write(facts, &out);
    else
        terminal_write(facts, views, &out);
    return file_replace("-", buffer_text(&out));
}

static int run(struct arguments *arguments) {
    struct viewing viewing = {0};
    unsigned views = 0;
    bool as_json = false, has_limit = false;
    for (int key; (key = arguments_next(arguments));) {
        if (key == OPTION_VIEW)
            views |= 1U << arguments_choice(arguments);
        else
            viewing_take_option(&viewing, arguments);
        as_json |= key == OPTION_JSON;
        has_limit |= key == 'n';
    }
    if (!has_limit && !as_json)
        viewing.options.most_rows = DEFAULT_TEXT_ROWS;
    return diagnose(show(&viewing, arguments_only_operand(arguments, "profile"), views, as_json));
}

const struct command show_command = {
    .name = "show",
    .summary = "print what a profile says is hot",
    .usage = "PROFILE [--view NAME]... [--json] [OPTION]...",
    .description = "Prints what was recorded, the hottest functions and objects, and what is worth "
                   "acting on. It reads Hearth's profiles and LLVM's own.\n"
                   "\n"
                   "  hearth show app.prof\n"
                   "  hearth show app.prof --view objects --binary app",
    .options = options,
    .run = run,
};
