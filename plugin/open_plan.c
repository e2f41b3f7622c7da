#include "bridge.h"
#include "layout/store.h"
#include "passes.h"

const struct plan *plugin_open_plan(const char *profile_path) {
    static struct plan_file file;
    struct error *err = *profile_path
                            ? plan_file_open(&file, profile_path)
                            : error_hint(error_new("no profile was named"),
                                         "pass -hearth-profile=FILE, as hearth flags does");
    if (err)
        bridge_fail(xasprintf("hearth: %s%s%s", err->message, err->hint ? "\nhint: " : "",
                              err->hint ? err->hint : ""));
    return &file.plan;
}
