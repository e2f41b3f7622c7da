#include "tally/contents.h"

#include "perf/scan.h"
#include "tally/spaces/locator.h"

struct taker {
    struct contents *contents;
    struct recording *recording;
    struct catalog catalog;
    struct processes processes;
    struct locator locator;
    struct u64_map by_pid, by_module; // samples
    uint64_t in_kernel, unmapped;
};

static const char *keep_string(struct contents *contents, const char *string) {
    return names_string(&contents->names, names_intern(&contents->names, string));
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
    taker->contents->samples = taker->contents->events.count = 0;
}

static void take_change(void *context, const struct change *change) {
    struct taker *taker = context;
    processes_apply(&taker->processes, change);
    if (change->kind == CHANGE_MAP && change->executable && change->pid != PID_UNKNOWN)
        u64_map_slot(&taker->by_module,
                     catalog_module(&taker->catalog, taker->recording, change)->index);
}

static struct contents_event *event_slot(struct contents *contents, size_t index) {
    while (contents->events.count <= index)
        VECTOR_APPEND(&contents->events)->name = "";
    return &contents->events.items[index];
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
    struct contents *contents = taker->contents;
    locator_refresh(&taker->locator);
    for (const struct sample *sample; (sample = sample_reader_next(reader));) {
        struct contents_event *event = event_slot(contents, sample->event);
        count_add(&contents->samples, sample->repeats);
        count_add(&event->samples, sample->repeats);
        count_add(&event->with_branches, sample->branch_count ? sample->repeats : 0);
        count_add(&event->with_callers, sample->caller_count ? sample->repeats : 0);
        count_add(&event->with_accesses, sample->access_count ? sample->repeats : 0);
        if (sample->time != TIME_UNKNOWN) {
            contents->first_time = min_u64(contents->first_time, sample->time);
            contents->last_time = max_u64(contents->last_time, sample->time);
        }
        take_place(taker, sample);
    }
}

// A text's first event stands for samples that name none, and may have no samples.
static void list_events(struct contents *contents, const struct recording *recording) {
    for (size_t i = 0; i < recording->events.count; i++)
        event_slot(contents, i)->name = keep_string(contents, recording->events.items[i].name);
    size_t kept = 0;
    VECTOR_FOR_EACH (event, &contents->events)
        if (event->samples || *event->name)
            contents->events.items[kept++] = *event;
    contents->events.count = kept;
}

static int process_compare(const void *a, const void *b) {
    const struct contents_process *x = a, *y = b;
    return x->samples != y->samples ? COMPARE(y->samples, x->samples) : COMPARE(x->pid, y->pid);
}

static void list_processes(struct contents *contents, const struct taker *taker) {
    SCOPED(u64_map_deinit) struct u64_map commands = {0};
    VECTOR_FOR_EACH (change, &taker->recording->changes) {
        if (change->kind == CHANGE_MAP || change->tid != change->pid)
            continue;
        uint64_t command = change->kind == CHANGE_FORK
                               ? *u64_map_slot(&commands, change->parent)
                               : names_intern(&contents->names, change->name).id;
        *u64_map_slot(&commands, change->pid) = command;
    }
    MAP_FOR_EACH (entry, &taker->by_pid) {
        struct name command = {(uint32_t)*u64_map_slot(&commands, entry->key)};
        VECTOR_PUSH(&contents->processes,
                    (struct contents_process){(uint32_t)entry->key,
                                              names_string(&contents->names, command),
                                              entry->value});
    }
    VECTOR_SORT(&contents->processes, process_compare);
}

static int binary_compare(const void *a, const void *b) {
    const struct contents_binary *x = a, *y = b;
    if (x->samples != y->samples)
        return COMPARE(y->samples, x->samples);
    int order = strcmp(x->path, y->path);
    return order ? order : memcmp(&x->build_id, &y->build_id, sizeof(x->build_id));
}

static void list_binaries(struct contents *contents, const struct taker *taker) {
    MAP_FOR_EACH (entry, &taker->by_module) {
        const struct module *module = taker->catalog.modules.items[entry->key];
        struct build_id id = module->build_id.size
                                 ? module->build_id
                                 : recording_build_id(taker->recording, module->path);
        VECTOR_PUSH(
            &contents->binaries,
            (struct contents_binary){keep_string(contents, module->path), id, entry->value});
    }
    if (taker->in_kernel)
        VECTOR_PUSH(&contents->binaries,
                    (struct contents_binary){.path = "[kernel]", .samples = taker->in_kernel});
    if (taker->unmapped)
        VECTOR_PUSH(&contents->binaries,
                    (struct contents_binary){.path = "[unmapped]", .samples = taker->unmapped});
    VECTOR_SORT(&contents->binaries, binary_compare);
}

static struct error *read_contents(struct contents *contents, struct stream *input,
                                   struct warnings *warnings) {
    static const struct tally_options all_samples;
    SCOPED(recording_closep) struct recording *recording = NULL;
    TRY(recording_open(input, warnings, &recording));
    recording->keep_all_branches = true;
    SCOPED(taker_deinit) struct taker taker = {.contents = contents, .recording = recording};
    TRY(catalog_init(&taker.catalog, &all_samples));
    taker.catalog.opens_nothing = true;
    taker.locator.processes = &taker.processes;
    processes_init(&taker.processes, &taker.catalog, recording);
    contents->first_time = UINT64_MAX;
    TRY(recording_scan(recording, 1,
                       &(struct scan_visitor){&taker, take_change, take_samples, taker_restart}));

    contents->first_time = min_u64(contents->first_time, contents->last_time);
    contents->format = recording->format->name;
    contents->architecture =
        keep_string(contents, recording->architecture ? recording->architecture : "");
    contents->lost = recording->lost;
    contents->aux_bytes = recording->aux_bytes;
    list_events(contents, recording);
    list_processes(contents, &taker);
    list_binaries(contents, &taker);
    return NULL;
}

struct error *contents_read(struct contents *contents, struct stream *input,
                            struct warnings *warnings) {
    return error_wrap(read_contents(contents, input, warnings), "%s", input->name);
}

void contents_deinit(struct contents *contents) {
    names_deinit(&contents->names);
    vector_deinit(&contents->events);
    vector_deinit(&contents->processes);
    vector_deinit(&contents->binaries);
}
