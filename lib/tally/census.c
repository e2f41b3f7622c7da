#include "tally/census.h"

#include "input/scan.h"
#include "tally/locator.h"

struct taker {
    struct census *census;
    struct recording *recording;
    struct catalog catalog;
    struct processes processes;
    struct locator locator;
    struct u64_map by_pid, by_module; // samples
    uint64_t in_kernel, unmapped;
};

static const char *census_keep(struct census *census, const char *string) {
    return names_string(&census->names, names_intern(&census->names, string));
}

static void taker_forget(struct taker *taker) {
    processes_deinit(&taker->processes);
    u64_map_deinit(&taker->by_pid);
    u64_map_deinit(&taker->by_module);
}

static void taker_deinit(struct taker *taker) {
    taker_forget(taker);
    locator_deinit(&taker->locator);
    catalog_deinit(&taker->catalog);
}

static void taker_restart(void *context) {
    struct taker *taker = context;
    taker_forget(taker);
    processes_init(&taker->processes, &taker->catalog, taker->recording);
    taker->in_kernel = taker->unmapped = 0;
    taker->census->samples = taker->census->events.count = 0;
}

static void take_change(void *context, const struct change *change) {
    struct taker *taker = context;
    processes_apply(&taker->processes, change);
    if (change->kind == CHANGE_MAP && change->executable && change->pid != PID_UNKNOWN)
        u64_map_slot(&taker->by_module,
                     catalog_module(&taker->catalog, taker->recording, change)->index);
}

static struct census_event *event_slot(struct census *census, size_t index) {
    while (census->events.count <= index)
        VECTOR_APPEND(&census->events)->name = "";
    return &census->events.items[index];
}

static void take_place(struct taker *taker, const struct sample *sample) {
    locator_enter(&taker->locator, sample);
    uint32_t pid = taker->locator.pid != PID_UNKNOWN ? taker->locator.pid : sample->tid;
    if (pid != PID_UNKNOWN)
        count_add(u64_map_slot(&taker->by_pid, pid), sample->repeats);
    const struct module *module = locator_sample_place(&taker->locator, sample).module;
    uint64_t *count = &taker->unmapped;
    if (module)
        count = u64_map_slot(&taker->by_module, module->index);
    else if (sample_is_in_kernel(sample))
        count = &taker->in_kernel;
    count_add(count, sample->repeats);
}

static void take_samples(void *context, unsigned worker, struct sample_reader *reader) {
    (void)worker;
    struct taker *taker = context;
    struct census *census = taker->census;
    locator_refresh(&taker->locator);
    for (const struct sample *sample; (sample = sample_reader_next(reader));) {
        struct census_event *event = event_slot(census, sample->event);
        count_add(&census->samples, sample->repeats);
        count_add(&event->samples, sample->repeats);
        count_add(&event->with_branches, sample->branch_count ? sample->repeats : 0);
        count_add(&event->with_callers, sample->caller_count ? sample->repeats : 0);
        count_add(&event->with_accesses, sample->access_count ? sample->repeats : 0);
        if (sample->time != TIME_UNKNOWN) {
            census->first_time = min_u64(census->first_time, sample->time);
            census->last_time = max_u64(census->last_time, sample->time);
        }
        take_place(taker, sample);
    }
}

// A text's first event stands for samples that name none, and may have no samples.
static void list_events(struct census *census, const struct recording *recording) {
    for (size_t i = 0; i < recording->events.count; i++)
        event_slot(census, i)->name = census_keep(census, recording->events.items[i].name);
    size_t kept = 0;
    VECTOR_FOR_EACH (event, &census->events)
        if (event->samples || *event->name)
            census->events.items[kept++] = *event;
    census->events.count = kept;
}

static int process_compare(const void *a, const void *b) {
    const struct census_process *x = a, *y = b;
    return x->samples != y->samples ? COMPARE(y->samples, x->samples) : COMPARE(x->pid, y->pid);
}

static void list_processes(struct census *census, const struct taker *taker) {
    SCOPED(u64_map_deinit) struct u64_map commands = {0};
    VECTOR_FOR_EACH (change, &taker->recording->changes) {
        if (change->kind == CHANGE_MAP || change->tid != change->pid)
            continue;
        uint64_t command = change->kind == CHANGE_FORK
                               ? *u64_map_slot(&commands, change->parent)
                               : names_intern(&census->names, change->name).id;
        *u64_map_slot(&commands, change->pid) = command;
    }
    MAP_FOR_EACH (entry, &taker->by_pid) {
        struct name command = {(uint32_t)*u64_map_slot(&commands, entry->key)};
        VECTOR_PUSH(&census->processes,
                    (struct census_process){(uint32_t)entry->key,
                                            names_string(&census->names, command), entry->value});
    }
    VECTOR_SORT(&census->processes, process_compare);
}

static int binary_compare(const void *a, const void *b) {
    const struct census_binary *x = a, *y = b;
    if (x->samples != y->samples)
        return COMPARE(y->samples, x->samples);
    int order = strcmp(x->path, y->path);
    return order ? order : memcmp(&x->build_id, &y->build_id, sizeof(x->build_id));
}

static void list_binaries(struct census *census, const struct taker *taker) {
    MAP_FOR_EACH (entry, &taker->by_module) {
        const struct module *module = taker->catalog.modules.items[entry->key];
        struct build_id id = module->build_id.size
                                 ? module->build_id
                                 : recording_build_id(taker->recording, module->path);
        VECTOR_PUSH(&census->binaries,
                    (struct census_binary){census_keep(census, module->path), id, entry->value});
    }
    if (taker->in_kernel)
        VECTOR_PUSH(&census->binaries,
                    (struct census_binary){.path = "[kernel]", .samples = taker->in_kernel});
    if (taker->unmapped)
        VECTOR_PUSH(&census->binaries,
                    (struct census_binary){.path = "[unmapped]", .samples = taker->unmapped});
    VECTOR_SORT(&census->binaries, binary_compare);
}

static struct error *read_census(struct census *census, struct stream *input,
                                 struct warnings *warnings) {
    static const struct tally_options all_samples;
    SCOPED(recording_closep) struct recording *recording = NULL;
    TRY(recording_open(input, warnings, &recording));
    recording->keep_all_branches = true;
    SCOPED(taker_deinit) struct taker taker = {.census = census, .recording = recording};
    TRY(catalog_init(&taker.catalog, &all_samples));
    taker.catalog.opens_nothing = true;
    taker.locator.processes = &taker.processes;
    processes_init(&taker.processes, &taker.catalog, recording);
    census->first_time = UINT64_MAX;
    TRY(recording_scan(recording, 1,
                       &(struct scan_visitor){&taker, take_change, take_samples, taker_restart}));

    census->first_time = min_u64(census->first_time, census->last_time);
    census->format = recording->format->name;
    census->architecture =
        census_keep(census, recording->architecture ? recording->architecture : "");
    census->lost = recording->lost;
    census->aux_bytes = recording->aux_bytes;
    list_events(census, recording);
    list_processes(census, &taker);
    list_binaries(census, &taker);
    return NULL;
}

struct error *census_take(struct census *census, struct stream *input, struct warnings *warnings) {
    return error_wrap(read_census(census, input, warnings), "%s", input->name);
}

void census_deinit(struct census *census) {
    names_deinit(&census->names);
    vector_deinit(&census->events);
    vector_deinit(&census->processes);
    vector_deinit(&census->binaries);
}
