// What the commands that show a profile share: the options that shape the facts, and loading.
#pragma once

#include "hearth/command.h"
#include "report/facts.h"

enum {
    OPTION_BINARY = OPTION_LONG_ONLY,
    OPTION_BEFORE,
    OPTION_AFTER,
    OPTION_BASELINE,
    OPTION_SOURCE_DIR,
    OPTION_NO_SOURCE,
    OPTION_AFTER_VIEWING,
};

enum { DEFAULT_TEXT_ROWS = 20 };

// clang-format off
#define VIEWING_OPTIONS                                                                            \
    {OPTION_BINARY, "binary", "FILE", "name fields from it, and say how well it still matches"},   \
    {OPTION_BEFORE, "before", "FILE", "show where the touched data lies in this binary"},          \
    {OPTION_AFTER, "after", "FILE", "and beside it, in this one"},                                 \
    {OPTION_BASELINE, "baseline", "FILE", "show what changed since this older profile"},           \
    {OPTION_SOURCE_DIR, "source-dir", "DIR", "look for source files here first"},                  \
    {OPTION_NO_SOURCE, "no-source", NULL, "give line numbers without the text of the source"}
// clang-format on

struct viewing {
    const char *binary, *before, *after, *baseline;
    struct fact_options options;
};

// Takes the current option if it is one of the above, or -n.
void viewing_take_option(struct viewing *viewing, const struct arguments *arguments);

// The caller releases `facts`.
MUST_USE struct error *viewing_gather(const struct viewing *viewing, const char *profile_path,
                                      json_object **facts);
