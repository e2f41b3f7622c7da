// The events of a recording, and how to tell which of them a record belongs to.
#include "perf/data/reader.h"
#include "perf/load_latency.h"

#include <inttypes.h>

enum {
    MOST_EVENTS = 1 << 16,
    MOST_IDS = 1 << 22,
    SAMPLE_ID_ALL_BIT = 18,
    DEFER_CALLCHAIN_BIT = 38
};

// For files that give no names. The upper half of a hardware config names a hybrid CPU's PMU.
static char *default_event_name(uint32_t type, uint64_t config) {
    static const char *const hardware[] = {"cycles",       "instructions", "cache-references",
                                           "cache-misses", "branches",     "branch-misses"};
    static const char *const software[] = {"cpu-clock", "task-clock", "page-faults"};
    if (type == PERF_TYPE_HARDWARE && (uint32_t)config < ARRAY_COUNT(hardware))
        return xstrdup(hardware[(uint32_t)config]);
    if (type == PERF_TYPE_SOFTWARE && config < ARRAY_COUNT(software))
        return xstrdup(software[config]);
    return xasprintf("type%" PRIu32 "-0x%" PRIx64, type, config);
}

// Ranges can be read off a branch stack only if it lists every taken branch.
static bool filters_branches(const struct event_attr *attr) {
    uint64_t filters = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
                       PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_COND |
                       PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL;
    return attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
           (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK ||
            (attr->branch_sample_type & filters &&
             !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_ANY)));
}

// Only Intel's core PMU has a fixed type and a known event, so the others go by their names.
static bool filters_latency(uint32_t type, uint64_t config, uint64_t config1) {
    enum { INTEL_LOAD_LATENCY = 0x01cd };
    return type == PERF_TYPE_RAW && (uint16_t)config == INTEL_LOAD_LATENCY &&
           (uint16_t)config1 > LEAST_LDLAT;
}

// An attribute older than a field ends before it, and the field reads as zero.
struct error *perf_add_event(struct recording *recording, struct cursor attribute,
                             struct cursor ids) {
    struct perf_reader *perf = recording->reader;
    if (perf->attrs_frozen)
        return NULL;
    if (perf->attrs.count == MOST_EVENTS ||
        perf->attr_by_id.count + cursor_left(&ids) / sizeof(uint64_t) > MOST_IDS)
        return error_hint(error_new("more than %d events or %d event IDs", MOST_EVENTS, MOST_IDS),
                          "record fewer events");
    struct event_attr attr = {0};
    uint32_t type = cursor_u32(&attribute);
    cursor_u32(&attribute); // size
    uint64_t config = cursor_u64(&attribute);
    SCOPED(freep) char *name = default_event_name(type, config);
    cursor_u64(&attribute); // period or frequency
    attr.sample_type = cursor_u64(&attribute);
    attr.read_format = cursor_u64(&attribute);
    uint64_t flags = cursor_u64(&attribute);
    attr.sample_id_all = perf_bits(perf, flags, SAMPLE_ID_ALL_BIT, 1);
    if (perf_bits(perf, flags, DEFER_CALLCHAIN_BIT, 1) && !perf->deferred)
        perf->deferred = deferred_new();
    cursor_u64(&attribute); // wake-up and breakpoint type
    uint64_t config1 = cursor_u64(&attribute);
    cursor_u64(&attribute); // config2
    attr.branch_sample_type = cursor_u64(&attribute);
    attr.sample_regs_user = cursor_u64(&attribute);
    attr.has_partial_branches = filters_branches(&attr);

    perf->is_timed = (perf->is_timed || !perf->attrs.count) && attr.sample_id_all &&
                     attr.sample_type & PERF_SAMPLE_TIME;
    while (cursor_left(&ids) >= sizeof(uint64_t))
        *u64_map_slot(&perf->attr_by_id, cursor_u64(&ids)) = perf->attrs.count;
    VECTOR_PUSH(&perf->attrs, attr);
    VECTOR_PUSH(&recording->events,
                (struct event){recording_intern(recording, text_from(name)),
                               attr.has_partial_branches, filters_latency(type, config, config1)});
    return NULL;
}

// perf inject lists the events that it makes of an SPE trace after the trace's, without its terms.
static bool comes_from_filtered_trace(const struct perf_reader *perf, struct text name) {
    static const char *const synthesized[] = {"memory", "l1d-", "llc-", "tlb-", "remote-access"};
    for (size_t i = 0; i < ARRAY_COUNT(synthesized); i++)
        if (text_starts_with(name, synthesized[i]))
            return perf->has_filtered_spe;
    return false;
}

void perf_set_event_name(struct recording *recording, size_t index, struct text name) {
    struct perf_reader *perf = recording->reader;
    struct event *event = &recording->events.items[index];
    event->name = recording_intern(recording, name);
    event->is_latency_filtered |=
        event_name_filters_latency(name) || comes_from_filtered_trace(perf, name);
    perf->has_filtered_spe |= event->is_latency_filtered && text_starts_with(name, "arm_spe");
}

void perf_name_event(struct recording *recording, uint64_t id, struct text name) {
    const struct perf_reader *perf = recording->reader;
    const uint64_t *index = u64_map_find(&perf->attr_by_id, id);
    if (index && name.size)
        perf_set_event_name(recording, *index, name);
}

static uint64_t read_from_end(struct cursor body, size_t distance) {
    cursor_skip(&body, cursor_left(&body) - distance);
    return cursor_u64(&body);
}

// Records other than samples end with their time and then the IDs.
uint64_t perf_record_time(const struct perf_reader *perf, struct cursor body) {
    uint64_t type = perf->attrs.items[0].sample_type;
    if (type & PERF_SAMPLE_IDENTIFIER) {
        const uint64_t *index =
            u64_map_find(&perf->attr_by_id, read_from_end(body, sizeof(uint64_t)));
        type = perf->attrs.items[index ? *index : 0].sample_type;
    }
    return read_from_end(body, fields_size(type, PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                                     PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                                     PERF_SAMPLE_IDENTIFIER));
}
