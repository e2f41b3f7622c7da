#include "report/wording.h"

#include <math.h>

char *describe_time_place(const struct time_share *share) {
    if (share->place == TIME_WITHOUT_LINES)
        return xasprintf("%s's code without line tables", share->binary);
    return xstrdup(share->place == TIME_KERNEL         ? "the kernel"
                   : share->place == TIME_UNKNOWN_CODE ? "JIT or unknown code"
                                                       : share->binary);
}

char *describe_time_shares(const struct time_shares *shares) {
    enum { MOST_PLACES = 4 };
    SCOPED(buffer_deinit) struct buffer words = {0};
    VECTOR_FOR_EACH (share, shares) {
        bool is_minor = share - shares->items >= MOST_PLACES || share->share < 0.005;
        if (is_minor && share->place != TIME_PROGRAM)
            continue;
        SCOPED(freep) char *place = describe_time_place(share);
        buffer_printf(&words, "%s%.0f%% in %s", words.count ? ", " : "", 100 * share->share, place);
    }
    return xstrdup(buffer_string(&words));
}

char *describe_shortfall(struct sufficiency sufficiency) {
    return xasprintf("record about %.0f times as long", ceil(sufficiency.shortfall));
}

static void set_limit(json_object *time, const struct time_shares *shares) {
    SCOPED(buffer_deinit) struct buffer words = {0};
    buffer_printf(&words, "A profile can shorten the %.0f%% of the time that is in the program",
                  100 * shares->by_place[TIME_PROGRAM]);
    if (!shares->is_mostly_program)
        buffer_printf(&words, ": with none of that left, the run would be %.2f times as fast",
                      shares->greatest_speedup);
    buffer_put_string(&words, ".");
    if (!shares->by_place[TIME_KERNEL])
        buffer_put_string(&words, " No time in the kernel was recorded.");
    json_set_string(time, "limit", buffer_string(&words));
}

void set_time_shares(json_object *parent, const struct time_shares *shares) {
    static const char *const keys[TIME_PLACE_COUNT] = {
        [TIME_PROGRAM] = "program",      [TIME_WITHOUT_LINES] = "no_line_tables",
        [TIME_LIBRARY] = "libraries",    [TIME_KERNEL] = "kernel",
        [TIME_UNKNOWN_CODE] = "unknown",
    };
    if (!shares->count)
        return;
    json_object *time = json_set_object(parent, "time");
    for (int place = 0; place < TIME_PLACE_COUNT; place++)
        json_set_real(time, keys[place], shares->by_place[place]);
    if (isfinite(shares->greatest_speedup))
        json_set_real(time, "greatest_speedup", shares->greatest_speedup);
    set_limit(time, shares);
    json_object *list = json_set_list(time, "places");
    VECTOR_FOR_EACH (share, shares) {
        SCOPED(freep) char *name = describe_time_place(share);
        json_object *row = json_append_object(list);
        json_set_string(row, "kind", keys[share->place]);
        json_set_string(row, "name", name);
        json_set_real(row, "share", share->share);
    }
}
