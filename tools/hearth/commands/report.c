#include "hearth/viewing.h"
#include "report/page.h"
#include "support/io/file.h"

enum { DEFAULT_ROWS = 100000 };

static const struct command_option options[] = {
    {'o', "output", "FILE", "write the page to FILE; - is standard output"},
    {'n', "top", "N", "keep the N hottest rows of each list, or all for 0 (default: 100000)"},
    VIEWING_OPTIONS,
    {0},
};

static struct error *report(const struct viewing *viewing, const char *path, const char *output) {
    SCOPED(json_releasep) json_object *facts = NULL;
    SCOPED(buffer_deinit) struct buffer page = {0};
    TRY(viewing_gather(viewing, path, &facts));
    page_write(facts, path_base(path), &page);
    return file_replace(output, buffer_text(&page));
}

static int run(struct arguments *arguments) {
    struct viewing viewing = {.options.most_rows = DEFAULT_ROWS};
    const char *output = NULL;
    for (int key; (key = arguments_next(arguments));) {
        if (key == 'o')
            output = arguments->value;
        else
            viewing_take_option(&viewing, arguments);
    }
    const char *path = arguments_only_operand(arguments, "profile");
    if (!output)
        usage_error(arguments, "expected -o FILE.html");
    const char *inputs[] = {path, viewing.binary, viewing.before, viewing.after, viewing.baseline};
    for (size_t i = 0; i < ARRAY_COUNT(inputs); i++)
        if (inputs[i] && path_is_same_file(inputs[i], output))
            usage_error(arguments, "-o %s would replace an input", output);
    return diagnose(report(&viewing, path, output));
}

const struct command report_command = {
    .name = "report",
    .summary = "write a profile as one web page",
    .usage = "PROFILE -o FILE.html [OPTION]...",
    .description = "Writes one page that works offline: a flame graph, functions and source lines, "
                   "hot data and its layout, and what threads share. The page quotes the hot "
                   "source lines unless --no-source is given.\n"
                   "\n"
                   "  hearth report app.prof --binary app -o app.html\n"
                   "  hearth report app.prof --before app --after app.new -o app.html",
    .options = options,
    .run = run,
};
