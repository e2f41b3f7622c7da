#include "hearth/viewing.h"

#include "profile/io.h"

void viewing_take_option(struct viewing *viewing, const struct arguments *arguments) {
    switch (arguments->option->key) {
    case OPTION_BINARY:
        viewing->binary = arguments->value;
        break;
    case OPTION_BEFORE:
        viewing->before = arguments->value;
        break;
    case OPTION_AFTER:
        viewing->after = arguments->value;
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
    return binary_check_convertible(*binary);
}

struct error *viewing_gather(const struct viewing *viewing, const char *profile_path,
                             json_object **facts) {
    SCOPED(profile_deinit) struct profile profile = {0};
    SCOPED(binary_closep) struct binary *binary = NULL, *before = NULL, *after = NULL;
    TRY(profile_read(&profile, profile_path));
    TRY(open_if_named(viewing->binary, &binary));
    TRY(open_if_named(viewing->before, &before));
    TRY(open_if_named(viewing->after, &after));

    struct warnings warnings = {0};
    struct fact_options options = viewing->options;
    options.binary = binary;
    options.before = before;
    options.after = after;
    options.warnings = &warnings;
    *facts = facts_gather(&profile, &options);
    diagnose_warnings(&warnings);
    return NULL;
}
