// What changed since an older profile.
#include "analysis/difference.h"
#include "report/views/views.h"

#include <inttypes.h>

// Returns the number of changes beyond noise.
static size_t list_changes(const struct subject *subject, json_object *diff, const char *key,
                           const struct share_changes *changes) {
    json_object *list = json_set_list(diff, key);
    for (size_t i = 0; i < subject_rows(subject, changes->count); i++) {
        const struct share_change *change = &changes->items[i];
        json_object *row = json_append_object(list);
        set_symbol(row, names_string(&changes->names, change->name));
        json_set_real(row, "old", change->old_share);
        json_set_real(row, "new", change->new_share);
        json_set_real(row, "change", change->new_share - change->old_share);
        if (changes->is_noise_known)
            json_set_flag(row, "within_noise", share_change_is_noise(change));
        json_set_string(row, "verdict",
                        changes->is_noise_known && share_change_is_noise(change) ? "within noise"
                        : change->new_share > change->old_share                  ? "rose"
                                                                                 : "fell");
    }
    json_set_count(json_member(diff, "counts"), key, changes->count);
    return VECTOR_BISECT(change, changes, !share_change_is_noise(change));
}

void view_diff(struct subject *subject) {
    static const char *const keys[] = {"functions", "objects", "fields"};
    if (!subject->options->baseline)
        return;
    json_object *diff = json_set_object(subject->facts, "diff");
    json_set_object(diff, "counts");
    SCOPED(buffer_deinit) struct buffer missing = {0};
    uint64_t all = 0, clear = 0;
    bool is_noise_known = true;
    for (enum change_subject kind = 0; kind < ARRAY_COUNT(keys); kind++) {
        SCOPED(share_changes_deinit) struct share_changes changes =
            share_changes_of(subject->options->baseline, subject->profile, kind);
        clear += list_changes(subject, diff, keys[kind], &changes);
        all += changes.count;
        is_noise_known = changes.is_noise_known;
        if (!changes.is_comparable && changes.names.strings.count)
            buffer_printf(&missing, " Only one of the profiles has %s.", keys[kind]);
    }
    if (is_noise_known)
        json_set_count(diff, "beyond_noise", clear);
    SCOPED(freep) char *words =
        !all              ? xstrdup("No share changed.")
        : !is_noise_known ? xstrdup("A profile does not say how it was sampled, so noise cannot be "
                                    "told from change.")
        : !clear ? xstrdup("Every change is within sampling noise.")
                 : xasprintf("%" PRIu64 " share%s changed by more than sampling noise.", clear,
                             plural(clear));
    json_set_format(diff, "text", "%s%s", words, buffer_string(&missing));
}
