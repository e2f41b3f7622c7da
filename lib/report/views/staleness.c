// What no longer matches a binary.
#include "report/views/views.h"

static void set_match(const struct subject *subject, json_object *view, const char *key,
                      const struct profile_match *match) {
    bool is_data = match == &subject->staleness.data;
    json_object *part = json_set_object(view, key);
    json_set_count(part, "total", match->total);
    json_set_count(part, "matching", match->matching);
    json_set_share(part, "share", match->matching, match->total);
    json_set_count(part, "stale_count", match->stale.count);
    json_object *list = json_set_list(part, "stale");
    for (size_t i = 0; i < subject_rows(subject, match->stale.count); i++) {
        const struct stale_item *item = &match->stale.items[i];
        json_object *row = json_append_object(list);
        if (is_data)
            set_object(subject, row, item->name);
        else
            set_symbol(row, subject_string(subject, item->name));
        json_set_string(row, "status",
                        item->is_missing ? "missing"
                        : is_data        ? "resized"
                                         : "changed");
        json_set_count(row, "count", item->count);
    }
}

void view_staleness(struct subject *subject) {
    if (!subject->options->binary)
        return;
    const struct staleness *staleness = &subject->staleness;
    json_object *view = json_set_object(subject->facts, "staleness");
    json_set_string(view, "binary", binary_info(subject->options->binary)->path);
    json_set_flag(view, "recorded_build", staleness->is_recorded_build);
    set_match(subject, view, "code", &staleness->code);
    if (staleness->has_marks)
        set_match(subject, view, "applied", &staleness->applied);
    set_match(subject, view, "data", &staleness->data);
}
