#include "hearth/viewing.h"

#include "binary/symbols.h"
#include "profile/io.h"
#include "profile/marks.h"

void viewing_take_option(struct viewing *viewing, const struct arguments *arguments) {
    switch (arguments->option->key) {
    case 'n':
        viewing->options.most_rows = arguments_integer(arguments, 0, UINT32_MAX);
        break;
    case OPTION_BINARY:
        viewing->binary = arguments->value;
        break;
    case OPTION_BEFORE:
        viewing->before = arguments->value;
        break;
    case OPTION_AFTER:
        viewing->after = arguments->value;
        break;
    case OPTION_BASELINE:
        viewing->baseline = arguments->value;
        break;
    case OPTION_SOURCE_DIR:
        viewing->options.source_directory = arguments->value;
        break;
    case OPTION_NO_SOURCE:
        viewing->options.omit_source = true;
        break;
    }
}

static struct error *open_if_named(const char *path, struct binary **binary) {
    if (!path)
        return NULL;
    TRY(binary_open(path, &(struct binary_options){0}, binary));
    if (binary_has_symbol_table(*binary))
        return NULL;
    return error_hint(error_new("%s: the binary is stripped", path),
                      "pass it as it was before stripping");
}

static struct error *check_comparable(struct binary *binary) {
    struct error *err = binary_check_convertible(binary);
    if (!err || binary_section_contents(binary, MARKS_SECTION).size) {
        error_free(err);
        return NULL;
    }
    free(TAKE(err->hint));
    return error_hint(err, "nor was it built with Hearth's plugin, which would have left a record; "
                           "build it with $(hearth flags PROFILE) and optimisation, or with -g");
}

struct error *viewing_gather(const struct viewing *viewing, const char *profile_path,
                             json_object **facts) {
    SCOPED(profile_deinit) struct profile profile = {0}, baseline = {0};
    SCOPED(binary_closep) struct binary *binary = NULL, *before = NULL, *after = NULL;
    TRY(profile_read(&profile, profile_path));
    if (viewing->baseline)
        TRY(profile_read(&baseline, viewing->baseline));
    TRY(open_if_named(viewing->binary, &binary));
    if (binary)
        TRY(check_comparable(binary));
    TRY(open_if_named(viewing->before, &before));
    TRY(open_if_named(viewing->after, &after));

    struct fact_options options = viewing->options;
    options.binary = binary;
    options.before = before;
    options.after = after;
    options.baseline = viewing->baseline ? &baseline : NULL;
    *facts = facts_gather(&profile, &options);
    return NULL;
}
