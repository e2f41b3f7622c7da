#include "perf/scan.h"
#include "support/workers.h"
#include "tally/account/reading.h"
#include "tally/counting/counter.h"
#include "tally/internal.h"

#include <inttypes.h>

// Padded, since each worker writes to its counter all the time.
struct worker {
    struct counter counter;
    char padding[128];
};

struct pass {
    struct tally *tally;
    struct recording *recording;
    bool takes_code, takes_data;
    struct processes processes;
    VECTOR(struct worker) workers;
};

static void pass_init(struct pass *pass) {
    processes_init(&pass->processes, &pass->tally->catalog, pass->recording);
    for (unsigned i = 0; i < pass->tally->options.threads; i++)
        VECTOR_APPEND(&pass->workers)->counter = (struct counter){
            .options = &pass->tally->options,
            .takes_code = pass->takes_code,
            .takes_data = pass->takes_data,
            .locator.processes = &pass->processes,
        };
}

static void pass_deinit(struct pass *pass) {
    VECTOR_FOR_EACH (worker, &pass->workers)
        counter_deinit(&worker->counter);
    vector_deinit(&pass->workers);
    processes_deinit(&pass->processes);
}

static void pass_restart(void *pass) {
    pass_deinit(pass);
    pass_init(pass);
}

static void pass_change(void *context, const struct change *change) {
    struct pass *pass = context;
    processes_apply(&pass->processes, change);
}

static void pass_samples(void *context, unsigned worker, struct sample_reader *reader) {
    struct pass *pass = context;
    counter_count(&pass->workers.items[worker].counter, reader);
}

static struct error *pass_run(struct pass *pass, struct reading *reading) {
    TRY(recording_scan(pass->recording, pass->tally->options.threads,
                       &(struct scan_visitor){pass, pass_change, pass_samples, pass_restart}));
    reading->has_kernel_mapping = pass->processes.has_kernel_mapping;
    VECTOR_FOR_EACH (worker, &pass->workers) {
        if (worker->counter.untimed)
            return error_hint(
                error_new("its samples have no time for --time to go by"),
                "record with perf record -T, and have perf script print the time field");
        if (worker->counter.locator.met_bare_offset)
            recording_warn(
                pass->recording,
                error_hint(
                    error_new("its call stacks hold offsets in files that they do not name"),
                    "have perf script print the dso field, or convert the perf.data itself"));
        recent_traffic_flush(&worker->counter.recent, &worker->counter.series);
        series_list_absorb(&reading->series, &worker->counter.series);
        reading->id += worker->counter.digest;
    }
    return NULL;
}

static void reading_deinit(struct reading *reading) {
    series_list_deinit(&reading->series);
    vector_deinit(&reading->uses);
    free(reading->module_uses);
}

static void warn_of_gaps(const struct reading *reading) {
    struct recording *recording = reading->recording;
    if (recording->lost)
        recording_warn(
            recording,
            error_hint(error_new("%" PRIu64 " sample%s lost while recording", recording->lost,
                                 recording->lost == 1 ? " was" : "s were"),
                       "give perf record a larger buffer with -m, or a lower rate with -F"));
    if (recording->aux_bytes)
        recording_warn(
            recording,
            error_hint(error_new("skipped %" PRIu64 " bytes of AUX data (a hardware trace)",
                                 recording->aux_bytes),
                       "turn it into samples first: perf inject --itrace=i100usle --strip, or "
                       "--itrace=M for Arm SPE"));
    VECTOR_FOR_EACH (event, &recording->events)
        if (event->has_partial_branches && !recording->keep_all_branches)
            recording_warn(
                recording,
                error_hint(error_new("the branch stacks of %s leave some kinds of branch out, so "
                                     "only its sampled instructions are used",
                                     event->name),
                           "record with -j any,u"));
}

static const char *tally_keep(struct tally *tally, const char *string) {
    return names_string(&tally->names, names_intern(&tally->names, string));
}

static bool uses_latency_filter(const struct reading *reading) {
    const struct recording *recording = reading->recording;
    for (size_t i = 0; i < reading->series.count; i++) {
        size_t event = i / SAMPLE_KIND_COUNT;
        if (reading_uses(reading, i) && series_kind(i) == SAMPLE_DATA &&
            reading->series.items[i].samples && event < recording->events.count &&
            recording->events.items[event].is_latency_filtered)
            return true;
    }
    return false;
}

// Seen from one binary, a sample that another used is dropped.
static void add_run(struct tally *tally, const struct reading *reading,
                    struct candidate *candidate) {
    static const char *const methods[] = {[SAMPLE_BRANCHES] = "branch stacks",
                                          [SAMPLE_TIMER] = METHOD_TIMER,
                                          [SAMPLE_DATA] = "data accesses"};
    struct run run = {
        .id = hash_combine(reading->part_id, text_hash(text_from(candidate->target.name))),
        .method = methods[reading->kind],
        .event = tally_keep(tally, reading->event),
        .account = reading->account,
        .lost = reading->recording->lost,
        .is_latency_filtered = uses_latency_filter(reading),
    };
    run.account.used = 0;
    for (size_t i = 0; i < tally->catalog.tagged.count; i++) {
        struct module *module = tally->catalog.tagged.items[i];
        if (module->candidate != candidate)
            continue;
        count_add(&module->used, reading->module_uses[i].used);
        count_add(&run.account.used, reading->module_uses[i].used);
        count_add(&run.observations, reading->module_uses[i].observations);
        count_add(&run.branches, reading->module_uses[i].branches);
    }
    count_add(&run.account.dropped[DROP_OTHER_BINARY], reading->account.used - run.account.used);
    run.observations = max_u64(run.observations, 1);
    count_add(&candidate->used, run.account.used);
    if (run.account.used)
        VECTOR_PUSH(&candidate->target.runs, run);
}

static void add_reading(struct tally *tally, const struct reading *reading) {
    account_add(&tally->account, &reading->account);
    assert(account_is_whole(&reading->account));
    VECTOR_FOR_EACH (candidate, &tally->catalog.candidates)
        add_run(tally, reading, *candidate);
    if (!tally->input_count++)
        tally->first_input = tally_keep(tally, reading->recording->stream->name);
    tally->has_branch_stacks |= reading->account.samples && reading->kind == SAMPLE_BRANCHES;
}

// Parts that filters cut from one recording are separate evidence, which must add up when merged.
static uint64_t identify_part(uint64_t id, const struct tally_options *options) {
    for (size_t i = 0; i < options->pid_count; i++)
        id += hash_u64(options->pids[i]);
    if (options->first_time || options->last_time)
        id = hash_combine(hash_combine(id, options->first_time), options->last_time);
    return id;
}

static struct error *count_recording(struct tally *tally, struct stream *input, bool takes_code,
                                     bool takes_data) {
    SCOPED(recording_closep) struct recording *recording = NULL;
    TRY(recording_open(input, tally->options.warnings, &recording));
    recording->keep_all_branches = tally->options.quirks.trust_all_branches;
    SCOPED(reading_deinit) struct reading reading = {.catalog = &tally->catalog,
                                                     .recording = recording};
    SCOPED(pass_deinit) struct pass pass = {
        .tally = tally, .recording = recording, .takes_code = takes_code, .takes_data = takes_data};
    pass_init(&pass);
    TRY(pass_run(&pass, &reading));
    VECTOR_FOR_EACH (change, &recording->changes)
        if (change->kind == CHANGE_MAP && tally->options.on_mapping)
            tally->options.on_mapping(change->name, change->start);
    reading.part_id = identify_part(reading.id, &tally->options);
    warn_of_gaps(&reading);
    TRY(reading_choose_events(&reading));
    reading_verify_modules(&reading);
    reading_transfer(&reading);
    reading_keep_evidence(&reading, &tally->times);
    add_reading(tally, &reading);
    return NULL;
}

struct error *tally_add(struct tally *tally, struct stream *input) {
    return error_wrap(
        count_recording(tally, input, true, !tally->options.quirks.only_branch_stacks), "%s",
        input->name);
}

struct error *tally_add_accesses(struct tally *tally, struct stream *input) {
    return error_wrap(count_recording(tally, input, false, true), "%s", input->name);
}

static int candidate_compare(const void *a, const void *b) {
    const struct candidate *x = *(struct candidate *const *)a, *y = *(struct candidate *const *)b;
    return x->used != y->used ? COMPARE(y->used, x->used) : strcmp(x->real_path, y->real_path);
}

// Unless told otherwise, takes the busiest program, and its other builds if there are any.
static void choose_targets(struct tally *tally) {
    struct catalog *catalog = &tally->catalog;
    if (!catalog->named_count)
        VECTOR_SORT(&catalog->candidates, candidate_compare);
    VECTOR_FOR_EACH (entry, &catalog->candidates) {
        struct candidate *candidate = *entry;
        candidate->is_target =
            candidate->used &&
            (catalog->named_count || tally->options.libraries_too ||
             strcmp(candidate->target.name, catalog->candidates.items[0]->target.name) == 0);
        if (candidate->is_target)
            VECTOR_PUSH(&tally->targets, candidate);
    }
    VECTOR_FOR_EACH (entry, &catalog->tagged) {
        struct module *module = *entry;
        if (module->candidate->is_target)
            continue;
        count_add(&module->dropped[DROP_OTHER_BINARY], module->used);
        count_add(&tally->account.dropped[DROP_OTHER_BINARY], module->used);
        tally->account.used -= min_u64(module->used, tally->account.used);
    }
}

struct error *tally_finish(struct tally *tally) {
    choose_targets(tally);
    if (!tally->targets.count ||
        (tally->options.quirks.only_branch_stacks && !tally->has_branch_stacks))
        return explain_no_samples(tally);
    VECTOR_FOR_EACH (entry, &tally->targets) {
        struct candidate *candidate = *entry;
        if (candidate->has_code_samples || tally->options.quirks.only_branch_stacks)
            continue;
        candidate->target.counts.ips = candidate->data_ips;
        candidate->data_ips = (struct u64_map){0};
    }
    return explain_targets(tally);
}

struct error *tally_open(const struct tally_options *options, struct tally **out) {
    SCOPED(tally_closep) struct tally *tally = xcalloc(1, sizeof(*tally));
    tally->options = *options;
    tally->options.threads = workers_count(options->threads);
    TRY(catalog_init(&tally->catalog, &tally->options));
    *out = TAKE(tally);
    return NULL;
}

void tally_close(struct tally *tally) {
    if (!tally)
        return;
    catalog_deinit(&tally->catalog);
    names_deinit(&tally->names);
    vector_deinit(&tally->targets);
    VECTOR_FOR_EACH (spent, &tally->times)
        free(spent->binary);
    vector_deinit(&tally->times);
    free(tally);
}

size_t tally_target_count(const struct tally *tally) {
    return tally->targets.count;
}

struct target *tally_target(struct tally *tally, size_t index) {
    return &tally->targets.items[index]->target;
}

const struct account *tally_account(const struct tally *tally) {
    return &tally->account;
}

const struct times_spent *tally_times(const struct tally *tally) {
    return &tally->times;
}
