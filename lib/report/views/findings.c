// The few facts most worth acting on, by the share of time or accesses at stake. Each names the view
// that says more.
#include "analysis/notable.h"
#include "analysis/sufficiency.h"
#include "report/views/views.h"

#include <inttypes.h>

enum { MOST_CONFLICTS = 3 };

static PRINTF_LIKE(4) void add_finding(json_object *findings, const char *view, double stake,
                                       const char *format, ...) {
    va_list values;
    va_start(values, format);
    SCOPED(freep) char *text = xvasprintf(format, values);
    va_end(values);
    json_object *finding = json_append_object(findings);
    json_set_string(finding, "view", view);
    json_set_string(finding, "text", text);
    json_set_real(finding, "stake", stake < 1 ? stake : 1);
    json_set_count(finding, "rank", json_length(findings));
}

static json_object *first_row(json_object *object, const char *key) {
    json_object *list = json_member(object, key);
    return list ? json_object_array_get_idx(list, 0) : NULL;
}

static void find_staleness(const struct subject *subject, json_object *findings) {
    json_object *view = json_member(subject->facts, "staleness");
    json_object *code = json_member(view, "code");
    if (subject->staleness.is_stale)
        add_finding(findings, "staleness", 1 - json_real(code, "share"),
                    "Only %.0f%% of the profile matches %s: record again.",
                    100 * json_real(code, "share"), json_string(view, "binary"));
    json_object *applied = json_member(view, "applied");
    if (subject->staleness.is_partly_applied)
        add_finding(
            findings, "staleness", 1 - json_real(applied, "share"),
            "Only %.0f%% of the profile was applied to %s: compile every file with hearth flags.",
            100 * json_real(applied, "share"), json_string(view, "binary"));
}

static void find_losses(json_object *summary, json_object *findings) {
    double samples = json_real(summary, "samples"), lost = json_real(summary, "lost");
    json_object *drop = first_row(summary, "drops");
    if (is_notable_drop(json_real(drop, "samples"), samples))
        add_finding(findings, "summary", json_real(drop, "samples") / samples,
                    "%.0f%% of the samples were dropped, %s: %s.",
                    100 * json_real(drop, "samples") / samples, json_string(drop, "cause"),
                    json_string(drop, "fix"));
    if (is_notable_share(lost, samples + lost))
        add_finding(findings, "summary", lost / (samples + lost),
                    "%.0f%% of the samples never reached the recording: sample less often.",
                    100 * lost / (samples + lost));
}

// Two neighbours each list their one conflict, which is told once.
static bool is_told(json_object *sharing, json_object *object, json_object *conflict) {
    const char *neighbour = json_string(json_member(conflict, "neighbour"), "key");
    JSON_FOR_EACH (earlier, sharing) {
        if (earlier == object)
            return false;
        if (strcmp(json_string(earlier, "key"), neighbour) == 0)
            return true;
    }
    return false;
}

static json_object *first_pressing(json_object *object) {
    JSON_FOR_EACH (conflict, json_member(object, "conflicts"))
        if (json_count(conflict, "pressing"))
            return conflict;
    return NULL;
}

static void find_sharing(const struct subject *subject, json_object *findings) {
    json_object *sharing = json_member(subject->facts, "sharing");
    size_t most = json_length(findings) + MOST_CONFLICTS;
    JSON_FOR_EACH (object, sharing) {
        json_object *conflict = first_pressing(object);
        if (json_length(findings) < most && conflict && !is_told(sharing, object, conflict))
            add_finding(findings, "sharing",
                        json_real(conflict, "accesses") /
                            (double)max_u64(json_member(object, "region")
                                                ? subject->sharing.traced_accesses
                                                : subject->sharing.accesses,
                                            1),
                        "%s %s", json_string(conflict, "text"), json_string(conflict, "advice"));
    }
}

static void find_hot_code(const struct subject *subject, json_object *findings) {
    json_object *hottest = first_row(subject->facts, "functions");
    uint64_t core = json_count(subject->totals, "core_functions");
    if (core)
        add_finding(findings, "functions", 0,
                    "%s holds %.0f%% of the code's counts, and %" PRIu64 " function%s hold%s 90%%.",
                    row_title(hottest),
                    100 * json_real(hottest, "total") / json_real(subject->totals, "code"), core,
                    plural(core), core == 1 ? "s" : "");
}

static void find_misses(const struct subject *subject, json_object *findings) {
    json_object *worst = first_row(json_member(subject->facts, "misses"), "functions");
    double all = json_real(subject->totals, "cache_misses");
    if (is_notable_share(json_real(worst, "misses"), all))
        add_finding(findings, "misses", 0, "%s causes %.0f%% of the cache misses.",
                    row_title(worst), 100 * json_real(worst, "misses") / all);
}

static void find_layout(const struct subject *subject, json_object *findings) {
    json_object *layouts = json_member(subject->facts, "layouts");
    json_object *before = first_row(subject->facts, "layouts");
    json_object *after = json_object_array_get_idx(layouts, 1);
    uint64_t lines = json_count(before, "cache_lines"), pages = json_count(before, "pages");
    double share =
        percent(json_count(subject->totals, "static_accesses"), subject->sharing.accesses) / 100;
    bool may_matter = layout_may_matter(share, lines, pages);
    if (after)
        add_finding(findings, "layout", may_matter ? share : 0,
                    "The touched data goes from %" PRIu64 " cache line%s on %" PRIu64
                    " page%s to %" PRIu64 " on %" PRIu64 ".%s",
                    lines, plural(lines), pages, plural(pages), json_count(after, "cache_lines"),
                    json_count(after, "pages"),
                    may_matter
                        ? ""
                        : " It is too little, or too seldom used, for that to change the speed.");
    else if (may_matter && profile_sufficiency(subject->profile).is_enough &&
             is_scattered(json_count(before, "bytes"), lines, pages))
        add_finding(findings, "layout", share,
                    "%" PRIu64 " touched bytes are spread over %" PRIu64 " cache lines on %" PRIu64
                    " pages. The plugin packs those that are variables or literals.",
                    json_count(before, "bytes"), lines, pages);
}

static void find_heap_settings(const struct subject *subject, json_object *findings) {
    json_object *heap = json_member(subject->facts, "heap");
    if (json_count(heap, "try_mimalloc"))
        add_finding(findings, "fields", json_real(heap, "allocator_share"), "%s",
                    json_string(heap, "allocator"));
    if (json_count(heap, "try_huge_pages"))
        add_finding(findings, "fields", 0, "%s", json_string(heap, "paging"));
}

static void find_field_order(const struct subject *subject, json_object *findings) {
    json_object *best = NULL;
    double most = 0;
    JSON_FOR_EACH (type, json_member(subject->facts, "types")) {
        json_object *proposal = json_member(type, "proposal");
        double saved = proposal ? json_real(type, "share") *
                                      (1 - json_real(proposal, "cache_lines_after") /
                                               json_real(proposal, "cache_lines_before"))
                                : 0;
        best = saved > most ? type : best;
        most = saved > most ? saved : most;
    }
    if (is_worth_an_edit(most))
        add_finding(
            findings, "fields", most,
            "Consider another order for the fields of %s, so that it takes fewer cache lines.",
            json_string(best, "name"));
}

// With a new build in hand, the staleness says whether this is done.
static void find_rebuild(const struct subject *subject, json_object *summary,
                         json_object *findings) {
    json_object *time = json_member(summary, "time");
    if (time && subject->profile->roots.count && !subject->staleness.has_marks &&
        !subject->options->after)
        add_finding(
            findings, "functions", json_real(time, "program"),
            "Rebuild with $(hearth flags PROFILE), and measure the gain with hearth compare.");
}

static int finding_compare(const void *left, const void *right) {
    json_object *a = *(json_object *const *)left, *b = *(json_object *const *)right;
    int order = COMPARE(json_real(b, "stake"), json_real(a, "stake"));
    return order ? order : COMPARE(json_count(a, "rank"), json_count(b, "rank"));
}

void view_findings(struct subject *subject) {
    json_object *summary = json_member(subject->facts, "summary");
    json_object *findings = json_set_list(summary, "findings");
    find_staleness(subject, findings);
    find_losses(summary, findings);
    find_sharing(subject, findings);
    find_heap_settings(subject, findings);
    find_misses(subject, findings);
    find_layout(subject, findings);
    find_field_order(subject, findings);
    find_rebuild(subject, summary, findings);
    find_hot_code(subject, findings);
    json_object_array_sort(findings, finding_compare);
    JSON_FOR_EACH (finding, findings)
        json_object_object_del(finding, "rank");
}
