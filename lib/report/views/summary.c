// What was recorded, what was dropped, whether that is enough, and where the time went.
#include "report/views/views.h"
#include "report/wording.h"
#include "support/drop_reason.h"

DEFINE_VECTOR(run_rows, struct run_row);

static int compare_runs(const void *left, const void *right, void *subject) {
    const struct run_row *a = left, *b = right;
    int order = subject_compare(subject, a->binary, b->binary);
    order = order ? order : subject_compare(subject, a->build_id, b->build_id);
    order = order ? order : subject_compare(subject, a->method, b->method);
    return order ? order : subject_compare(subject, a->event, b->event);
}

static void run_add(struct run_row *sum, const struct run_row *run) {
    count_add(&sum->samples, run->samples);
    count_add(&sum->used, run->used);
    count_add(&sum->branches, run->branches);
    count_add(&sum->lost, run->lost);
}

static void set_run_counts(json_object *row, const struct run_row *sum) {
    json_set_count(row, "samples", sum->samples);
    json_set_count(row, "used", sum->used);
    json_set_count(row, "branches", sum->branches);
    json_set_count(row, "lost", sum->lost);
}

// A fleet has thousands of runs, so those that were recorded alike share a row.
static struct run_row list_recordings(const struct subject *subject, json_object *list) {
    SCOPED(vector_deinit) struct run_rows runs = {0};
    TABLE_FOR_EACH (run, &subject->profile->tables, runs)
        VECTOR_PUSH(&runs, *run);
    VECTOR_SORT_WITH(&runs, compare_runs, subject);
    struct run_row all = {0};
    for (size_t first = 0, end = 0; first < runs.count; first = end) {
        const struct run_row *run = &runs.items[first];
        struct run_row sum = {0};
        while (end < runs.count && !compare_runs(run, &runs.items[end], (void *)subject))
            run_add(&sum, &runs.items[end++]);
        json_object *row = json_append_object(list);
        json_set_string(row, "binary", subject_string(subject, run->binary));
        json_set_string(row, "build_id", subject_string(subject, run->build_id));
        json_set_string(row, "method", subject_string(subject, run->method));
        json_set_string(row, "event", subject_string(subject, run->event));
        json_set_count(row, "runs", end - first);
        set_run_counts(row, &sum);
        run_add(&all, &sum);
    }
    return all;
}

static void list_drops(const struct subject *subject, json_object *list) {
    SCOPED(vector_deinit) struct name_counts reasons = {0};
    TABLE_FOR_EACH (drop, &subject->profile->tables, drops)
        name_counts_add(&reasons, drop->reason, drop->count);
    VECTOR_SORT_WITH(&reasons, compare_name_counts, subject);
    VECTOR_FOR_EACH (reason, &reasons) {
        const char *key = subject_string(subject, reason->name);
        const struct drop_description *description = drop_description_find(key);
        json_object *row = json_append_object(list);
        json_set_string(row, "reason", key);
        json_set_count(row, "samples", reason->count);
        json_set_string(row, "cause", description ? description->cause : key);
        json_set_string(row, "fix", description ? description->fix : "");
    }
}

static void set_sufficiency(const struct profile *profile, json_object *summary) {
    static const char *const remarks[] = {
        [COUNTS_UNKNOWN] = "The profile does not say how many samples it was made from.",
        [COUNTS_EXACT] = "These are a simulator's exact counts, not samples.",
        [COUNTS_FUNCTION_TIMES] =
            "These are times of whole functions, in millionths of VTune's unit. They can drive the "
            "heat and order of functions, but not inlining, branches or data placement.",
    };
    enum count_origin origin = profile_count_origin(profile);
    if (origin != COUNTS_SAMPLED) {
        json_set_string(summary, "sufficiency", remarks[origin]);
        return;
    }
    struct sufficiency sufficiency = profile_sufficiency(profile);
    SCOPED(freep) char *fix = describe_shortfall(sufficiency);
    json_set_flag(summary, "enough", sufficiency.is_enough);
    json_set_count(summary, "observations", sufficiency.observations);
    json_set_real(summary, "error", sufficiency.error);
    if (sufficiency.is_enough)
        json_set_format(summary, "sufficiency",
                        "There are enough samples to tell what is hot: more would move about "
                        "%.0f%% of the counts.",
                        100 * sufficiency.error);
    else
        json_set_format(summary, "sufficiency",
                        "There are too few samples to rank the hot %s: %s, or merge more runs.",
                        profile->roots.count ? "functions" : "data", fix);
}

static void list_traits(const struct profile_traits *traits, json_object *list) {
    const struct {
        bool is_set;
        const char *name;
    } all[] = {
        {!traits->probes, "lines"},
        {traits->probes, "pseudo-probes"},
        {traits->full_contexts, "calling contexts"},
        {traits->preinlined, "pre-inlined"},
        {traits->flow_sensitive, "flow-sensitive"},
        {traits->partial, "partial"},
        {traits->md5_names, "MD5 names"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(all); i++)
        if (all[i].is_set)
            json_append_string(list, all[i].name);
}

void view_summary(struct subject *subject) {
    json_object *summary = json_set_object(subject->facts, "summary");
    list_traits(&subject->profile->traits, json_set_list(summary, "traits"));
    struct run_row all = list_recordings(subject, json_set_list(summary, "recordings"));
    set_run_counts(summary, &all);
    list_drops(subject, json_set_list(summary, "drops"));
    set_sufficiency(subject->profile, summary);
    SCOPED(vector_deinit) struct time_shares shares = time_shares_of(subject->profile);
    set_time_shares(summary, &shares);
}
