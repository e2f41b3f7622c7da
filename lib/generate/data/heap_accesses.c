// Keeps the accesses to those cache lines, outside static data, that threads may compete for.
//
// An allocator hands the same memory to one thread after another, which is no sharing. So a line is
// kept only if some thread came back to it after another had been there.
#include "generate/data/typed.h"
#include "support/machine.h"
#include "support/split_half.h"

struct touch {
    const struct traced_access *access;
    const struct trace *trace;
};

DEFINE_VECTOR(touches, struct touch);

static uint64_t line_of(const struct touch *touch) {
    return touch->access->address / CACHE_LINE;
}

static int touch_compare(const void *left, const void *right) {
    const struct touch *a = left, *b = right;
    int order = COMPARE(line_of(a), line_of(b));
    order = order ? order : COMPARE(a->trace->time, b->trace->time);
    return order ? order : COMPARE(a->access, b->access);
}

static bool is_contended(struct touches line) {
    SCOPED(u64_map_deinit) struct u64_map turns = {0}; // by thread
    bool has_returned = false, is_written = false;
    VECTOR_FOR_EACH (touch, &line) {
        is_written |= touch->access->kind & ACCESS_WRITE;
        if (touch != line.items && touch[-1].trace->thread != touch->trace->thread) {
            u64_map_slot(&turns, touch[-1].trace->thread);
            has_returned |= u64_map_find(&turns, touch->trace->thread) != NULL;
        }
    }
    return has_returned && is_written;
}

struct site {
    uint64_t ip, address, thread;
};

struct site_total {
    struct access_total total;
    struct touch example;
};

DEFINE_BYTES_MAP(site_totals, struct site, struct site_total);

static void add_site(struct typer *typer, const struct site_total *site) {
    const struct traced_access *access = site->example.access;
    struct names *names = &typer->profile->names;
    struct typed_place place = typer_place(typer, access);
    struct source_frame frame = accessing_frame(
        typer->execution->binary, access->is_own ? access->ip : ADDRESS_EXTERNAL, true);
    TABLE_ADD(&typer->profile->tables, heap_accesses, .process = site->example.trace->process,
              .address = access->address,
              .object = names_intern(names, place.type ? place.type->name : ""),
              .offset = place.is_exact ? place.offset : 0,
              .field = typer_field(typer, place, access->size), .size = access->size,
              .kind = access->kind, .thread = site->example.trace->thread,
              .function = names_intern(names, frame.function),
              .file = names_intern(names, frame.file), .line = frame.line,
              .count = site->total.count, .observations = site->total.observations);
}

static void add_line(struct typer *typer, struct touches line) {
    SCOPED(site_totals_deinit) struct site_totals sites = {0};
    VECTOR_FOR_EACH (touch, &line) {
        const struct trace *trace = touch->trace;
        struct site_total *site = site_totals_slot(
            &sites, (struct site){touch->access->ip, touch->access->address, trace->thread});
        uint64_t observation = trace->is_in_burst ? burst_of_time(trace->time) : trace->rank;
        site->example = *touch;
        site->total.observations +=
            !site->total.count++ || site->total.last_observation != observation;
        site->total.last_observation = observation;
    }
    MAP_FOR_EACH (site, &sites)
        add_site(typer, &site->value);
}

static void add_process(struct typer *typer, struct process_traces process) {
    SCOPED(vector_deinit) struct touches touches = {0};
    VECTOR_FOR_EACH (trace, &process) {
        struct traced_accesses accesses = trace_accesses(&typer->execution->data.traces, trace);
        VECTOR_FOR_EACH (access, &accesses)
            if (!access->is_static && access->region != REGION_OTHER_BINARY)
                VECTOR_PUSH(&touches, (struct touch){access, trace});
    }
    VECTOR_SORT(&touches, touch_compare);
    for (size_t first = 0, end = 0; first < touches.count; first = end) {
        while (end < touches.count &&
               line_of(&touches.items[end]) == line_of(&touches.items[first]))
            end++;
        struct touches line = {.items = touches.items + first, .count = end - first};
        if (is_contended(line))
            add_line(typer, line);
    }
}

void generate_heap_accesses(struct typer *typer) {
    for (struct process_traces process = {0};
         next_process(&typer->execution->data.traces, &process);)
        if (has_several_threads(process))
            add_process(typer, process);
}
