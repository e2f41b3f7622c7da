#include "hearth/outcome.h"

#include "hearth/command.h"
#include "report/wording.h"
#include "support/text/quote.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void add_source(struct outcome *outcome, const struct run *run) {
    VECTOR_FOR_EACH (source, &outcome->sources)
        if (strcmp(source->method, run->method) == 0 && strcmp(source->event, run->event) == 0)
            return;
    VECTOR_PUSH(&outcome->sources, *run);
}

void outcome_add_import(struct outcome *outcome, const struct run *run) {
    account_add(&outcome->account, &run->account);
    add_source(outcome, run);
}

void outcome_add_tally(struct outcome *outcome, struct tally *tally) {
    account_add(&outcome->account, tally_account(tally));
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        outcome->drop_places[reason] = tally_drop_places(tally, reason);
    for (size_t i = 0; i < tally_target_count(tally); i++)
        VECTOR_FOR_EACH (run, &tally_target(tally, i)->runs)
            add_source(outcome, run);
}

static size_t count_touched_objects(const struct profile *profile) {
    SCOPED(u64_map_deinit) struct u64_map touched = {0};
    TABLE_FOR_EACH (access, &profile->tables, accesses)
        u64_map_slot(&touched, access->object.id);
    return touched.count;
}

static void warn_if_too_few(const struct profile *profile, const char *path,
                            struct warnings *warnings) {
    struct sufficiency sufficiency = profile_sufficiency(profile);
    if (profile_count_origin(profile) != COUNTS_SAMPLED || sufficiency.is_enough)
        return;
    SCOPED(freep) char *fix = describe_shortfall(sufficiency);
    struct error *warning = error_new(
        "%s: too few samples to tell hot from cold: %" PRIu64 " observation%s, and more would move "
        "about %.0f%% of the counts",
        path, sufficiency.observations, plural(sufficiency.observations),
        ceil(100 * sufficiency.error));
    warnings_add(warnings, error_hint(warning, "%s, or convert several runs together", fix));
}

static struct name copy_name(struct profile *into, const struct profile *from, struct name name) {
    return names_intern(&into->names, names_string(&from->names, name));
}

void outcome_add_profile(struct outcome *outcome, const struct profile *profile, const char *path,
                         bool keeps_data, struct warnings *warnings) {
    VECTOR_PUSH(&outcome->profiles,
                (struct written_profile){xstrdup(path), profile->roots.count,
                                         keeps_data ? count_touched_objects(profile) : 0});
    warn_if_too_few(profile, path, warnings);
    struct profile *runs = &outcome->tables_of_runs;
    TABLE_FOR_EACH (run, &profile->tables, runs)
        TABLE_ADD(&runs->tables, runs, .run = run->run,
                  .binary = copy_name(runs, profile, run->binary), .used = run->used,
                  .observations = run->observations);
    TABLE_FOR_EACH (time, &profile->tables, times)
        TABLE_ADD(&runs->tables, times, time->recording, copy_name(runs, profile, time->binary),
                  time->amount, time->without_lines);
}

void outcome_deinit(struct outcome *outcome) {
    profile_deinit(&outcome->tables_of_runs);
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        free(outcome->drop_places[reason]);
    VECTOR_FOR_EACH (profile, &outcome->profiles)
        free(profile->path);
    vector_deinit(&outcome->sources);
    vector_deinit(&outcome->profiles);
}

static int reason_compare(const void *a, const void *b, void *context) {
    const uint64_t *dropped = context;
    enum drop_reason x = *(const enum drop_reason *)a, y = *(const enum drop_reason *)b;
    return dropped[x] != dropped[y] ? COMPARE(dropped[y], dropped[x]) : COMPARE(x, y);
}

static void print_drops(const struct outcome *outcome) {
    const uint64_t *dropped = outcome->account.dropped;
    SCOPED(vector_deinit) VECTOR(enum drop_reason) reasons = {0};
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        if (dropped[reason])
            VECTOR_PUSH(&reasons, reason);
    VECTOR_SORT_WITH(&reasons, reason_compare, dropped);
    VECTOR_FOR_EACH (reason, &reasons) {
        const struct drop_description *description = &drop_descriptions[*reason];
        fprintf(stderr, "  dropped %" PRIu64 " %s", dropped[*reason], description->cause);
        if (outcome->drop_places[*reason]) {
            SCOPED(freep) char *places = quote_for_terminal(outcome->drop_places[*reason]);
            fprintf(stderr, ": %s", places);
        }
        fprintf(stderr, "\n    to fix: %s\n", description->fix);
    }
}

static void print_use(const struct outcome *outcome) {
    SCOPED(buffer_deinit) struct buffer sources = {0};
    VECTOR_FOR_EACH (source, &outcome->sources)
        buffer_printf(&sources, "%s%s%s%s", sources.count ? ", " : "", source->method,
                      *source->event ? " of " : "", source->event);
    SCOPED(freep) char *printable = quote_for_terminal(buffer_string(&sources));
    fprintf(stderr, "used %" PRIu64 " of %" PRIu64 " sample%s: %s\n", outcome->account.used,
            outcome->account.samples, plural(outcome->account.samples), printable);
}

static void warn_of_libraries(const struct time_shares *shares, struct warnings *warnings) {
    const struct time_share *library = shares->items;
    while (library->place != TIME_LIBRARY)
        library++;
    struct error *warning =
        error_new("most of the time went to code outside the profile: %.0f%% to %s",
                  100 * library->share, library->binary);
    warnings_add(warnings, error_hint(warning, "if you build it too, give it a profile of its own "
                                               "with --output-dir"));
}

static void print_time(const struct time_shares *shares) {
    SCOPED(freep) char *words = describe_time_shares(shares);
    SCOPED(freep) char *printable = quote_for_terminal(words);
    fprintf(stderr, "time: %s\n", printable);
}

void outcome_print(const struct outcome *outcome, struct warnings *warnings) {
    const struct account *account = &outcome->account;
    uint64_t dropped = account->samples - account->used;
    SCOPED(vector_deinit) struct time_shares shares = time_shares_of(&outcome->tables_of_runs);
    progress_end();
    if (dropped > account->used) {
        fprintf(stderr, "warning: most samples were dropped: %" PRIu64 " of %" PRIu64 "\n", dropped,
                account->samples);
        print_drops(outcome);
    } else if (shares.is_mostly_libraries) {
        warn_of_libraries(&shares, warnings);
    }
    diagnose_warnings(warnings);
    print_use(outcome);
    if (dropped <= account->used)
        print_drops(outcome);
    if (shares.count && !shares.is_mostly_program)
        print_time(&shares);
    VECTOR_FOR_EACH (profile, &outcome->profiles) {
        SCOPED(freep) char *path = quote_for_terminal(profile->path);
        fprintf(stderr, "wrote %s: %zu function%s, %zu data object%s\n", path, profile->functions,
                plural(profile->functions), profile->objects, plural(profile->objects));
    }
    if (strcmp(outcome->profiles.items[0].path, "-") != 0) {
        SCOPED(freep) char *path = quote_for_typing(outcome->profiles.items[0].path);
        fprintf(stderr,
                outcome->is_for_reading ? "next: hearth show %s\n"
                : outcome->is_for_gcc   ? "next: rebuild with $(hearth flags --compiler gcc %s)\n"
                                        : "next: rebuild with $(hearth flags %s)\n",
                path);
    }
}

void outcome_print_json(const struct outcome *outcome) {
    SCOPED(json_releasep) json_object *root = json_new_object();
    json_set_count(root, "samples", outcome->account.samples);
    json_set_count(root, "used", outcome->account.used);
    json_object *list = json_set_object(root, "dropped");
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        if (outcome->account.dropped[reason])
            json_set_count(list, drop_descriptions[reason].key, outcome->account.dropped[reason]);
    list = json_set_list(root, "sources");
    VECTOR_FOR_EACH (source, &outcome->sources) {
        json_object *item = json_append_object(list);
        json_set_string(item, "method", source->method);
        json_set_string(item, "event", source->event);
    }
    list = json_set_list(root, "profiles");
    VECTOR_FOR_EACH (profile, &outcome->profiles) {
        json_object *item = json_append_object(list);
        json_set_string(item, "path", profile->path);
        json_set_count(item, "functions", profile->functions);
        json_set_count(item, "objects", profile->objects);
    }
    SCOPED(vector_deinit) struct time_shares shares = time_shares_of(&outcome->tables_of_runs);
    set_time_shares(root, &shares);
    print_json_document(root);
}
