#include "bridge.h"
#include "layout/store.h"
#include "passes.h"

struct plan *plugin_open_plan(const char *profile_path) {
    struct plan *plan = xcalloc(1, sizeof(*plan));
    struct error *err = *profile_path
                            ? plan_read(plan, profile_path)
                            : error_hint(error_new("no profile was named"),
                                         "pass -hearth-profile=FILE, as hearth flags does");
    if (err)
        bridge_fail(xasprintf("hearth: %s%s%s", err->message, err->hint ? "\nhint: " : "",
                              err->hint ? err->hint : ""));
    return plan;
}

void plugin_close_plan(struct plan *plan) {
    plan_deinit(plan);
    free(plan);
}
