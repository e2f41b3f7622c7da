// Chooses which events of a recording describe the code. Mixing two would count it twice, in
// different units, so one wins: branch stacks if there are any, and otherwise the likeliest clock.
#include "tally/account/reading.h"

static const char *event_name(const struct reading *reading, size_t series) {
    const struct recording *recording = reading->recording;
    size_t event = series / SAMPLE_KIND_COUNT;
    return event < recording->events.count ? recording->events.items[event].name : "";
}

// The name without PMU or modifiers, so that a hybrid CPU's cpu_core/cycles/u and cpu_atom/cycles/u
// are one event.
static struct text event_stem(const char *name) {
    const char *slash = strchr(name, '/');
    if (slash && slash[1] != '/')
        name = slash + 1;
    struct text stem = {name, strcspn(name, "/")};
    const char *colon = memchr(stem.data, ':', stem.size);
    if (colon && colon + 1 + strspn(colon + 1, "ukhpPGHSDIWeb") == stem.data + stem.size)
        stem.size = colon - stem.data;
    return stem;
}

static bool is_allowed(const struct reading *reading, size_t series) {
    const char *wanted = reading->catalog->options->event, *name = event_name(reading, series);
    return !wanted || strcmp(name, wanted) == 0 || text_is(event_stem(name), wanted);
}

static bool follows_execution(const char *name) {
    static const char *const clocks[] = {"cycles",       "cpu-cycles",   "cpu-clock",  "task-clock",
                                         "instructions", "inst_retired", "ref-cycles", "ibs_op"};
    for (size_t i = 0; i < ARRAY_COUNT(clocks); i++)
        if (text_starts_with(event_stem(name), clocks[i]))
            return true;
    return !*name;
}

// Whether the series is of an event that was recorded for its data addresses, as by perf mem. Not
// all its samples need have one: AMD's IBS tags any operation, and a prefetch is no access.
static bool is_memory_event(const struct reading *reading, size_t series) {
    size_t data = series - series_kind(series) + SAMPLE_DATA;
    const char *name = event_name(reading, series);
    return data < reading->series.count && reading->series.items[data].samples &&
           (!follows_execution(name) || text_starts_with(text_from(name), "ibs_op"));
}

static enum sample_kind effective_kind(const struct reading *reading, size_t series) {
    enum sample_kind kind = series_kind(series);
    return kind == SAMPLE_TIMER && is_memory_event(reading, series) ? SAMPLE_DATA : kind;
}

static unsigned series_merit(const struct reading *reading, size_t index) {
    const struct series *series = &reading->series.items[index];
    bool is_clock = follows_execution(event_name(reading, index));
    enum sample_kind kind = effective_kind(reading, index);
    unsigned merit = kind == SAMPLE_BRANCHES ? 4 : kind == SAMPLE_TIMER ? 1 + 2 * is_clock : 0;
    return merit + (series->sites.count ? 8 : 0);
}

static bool is_better(const struct reading *reading, size_t a, size_t b) {
    const struct series *series = reading->series.items;
    if (series_merit(reading, a) != series_merit(reading, b))
        return series_merit(reading, a) > series_merit(reading, b);
    if (series[a].samples != series[b].samples)
        return series[a].samples > series[b].samples;
    return strcmp(event_name(reading, a), event_name(reading, b)) < 0;
}

static enum series_use use_of(const struct reading *reading, size_t series) {
    enum sample_kind kind = series_kind(series);
    bool is_chosen =
        text_equal(event_stem(event_name(reading, series)), event_stem(reading->event));
    if (!is_allowed(reading, series))
        return SERIES_OTHER_EVENT;
    if (kind == SAMPLE_DATA)
        return is_chosen && reading->kind == SAMPLE_TIMER ? SERIES_CODE : SERIES_DATA;
    if (reading->catalog->options->quirks.only_branch_stacks)
        return kind == SAMPLE_BRANCHES ? SERIES_CODE : SERIES_NO_BRANCHES;
    if (!is_chosen)
        return SERIES_OTHER_EVENT;
    if (kind == SAMPLE_TIMER && reading->kind == SAMPLE_DATA)
        return SERIES_DATA;
    return kind == SAMPLE_TIMER && reading->kind == SAMPLE_BRANCHES ? SERIES_NO_BRANCHES
                                                                    : SERIES_CODE;
}

static struct error *unknown_event_error(const struct reading *reading) {
    SCOPED(buffer_deinit) struct buffer known = {0};
    VECTOR_FOR_EACH (event, &reading->recording->events)
        if (*event->name)
            buffer_printf(&known, "%s%s", known.count ? ", " : "", event->name);
    struct error *err =
        error_new("no sample is of the event '%s'", reading->catalog->options->event);
    if (!known.count)
        return error_hint(err, "the text names no events; have perf script print the event field");
    return error_hint(err, "its events are %s", buffer_string(&known));
}

struct error *reading_choose_events(struct reading *reading) {
    size_t best = SIZE_MAX;
    bool has_samples = false;
    for (size_t i = 0; i < reading->series.count; i++) {
        if (!reading->series.items[i].samples)
            continue;
        has_samples = true;
        if (is_allowed(reading, i) && (best == SIZE_MAX || is_better(reading, i, best)))
            best = i;
    }
    if (best == SIZE_MAX && has_samples)
        return unknown_event_error(reading);
    reading->kind = effective_kind(reading, best);
    reading->event = event_name(reading, best);
    for (size_t i = 0; i < reading->series.count; i++)
        VECTOR_PUSH(&reading->uses, use_of(reading, i));
    return NULL;
}
