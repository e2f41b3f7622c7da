// The weak-memory patterns among the locations that threads share.
#include "analysis/cycles.h"
#include "report/views/views.h"
#include "support/io/file.h"

#include <inttypes.h>

// A program with much lock-free code has thousands, mostly longer forms of the first ones.
enum { MOST_CYCLES = 100 };

static void add_once(json_object *list, const char *string) {
    JSON_FOR_EACH (item, list)
        if (strcmp(json_object_get_string(item), string) == 0)
            return;
    json_append_string(list, string);
}

static void add_event(const struct subject *subject, json_object *row, struct buffer *words,
                      const struct shared_event *event) {
    SCOPED(freep) char *location =
        xasprintf("%s:%u", path_base(subject_string(subject, event->file)), event->line);
    add_once(json_member(row, "objects"), subject_string(subject, event->object));
    add_once(json_member(row, "locations"), location);
    buffer_printf(words, "%s %s at %s", event->is_write ? "writes" : "reads",
                  subject_string(subject, event->object), location);
}

static void add_thread(const struct subject *subject, json_object *row,
                       const struct cycle_part *part) {
    SCOPED(buffer_deinit) struct buffer words = {0};
    add_event(subject, row, &words, &part->first);
    if (part->second.address) {
        buffer_printf(&words, ", then%s%s ", part->is_fenced ? ", past a fence," : "",
                      part->is_looped ? " in a later turn of a loop" : "");
        add_event(subject, row, &words, &part->second);
    }
    json_append_string(json_member(row, "threads"), buffer_string(&words));
}

static const char *describe_reordering(const struct cycle *cycle) {
    if (cycle->x86_may_reorder)
        return "x86 and Arm may both reorder it.";
    return cycle->arm_may_reorder
               ? "x86 keeps its order. Arm may reorder it, unless the source uses acquire and "
                 "release."
               : "Fences or locked instructions keep its order, on x86 and on Arm.";
}

static void set_cycle(const struct subject *subject, json_object *row, const struct cycle *cycle) {
    json_set_string(row, "name", cycle->name);
    json_object *edges = json_set_list(row, "edges");
    json_set_list(row, "objects");
    json_set_list(row, "locations");
    json_set_list(row, "threads");
    for (size_t i = 0; i < cycle->part_count; i++) {
        const struct cycle_part *next = &cycle->parts[(i + 1) % cycle->part_count];
        add_thread(subject, row, &cycle->parts[i]);
        json_append_string(edges, cycle_edge_name(&cycle->parts[i], next));
        SCOPED(freep) char *within = xasprintf("Pod%s", cycle_part_kinds(next));
        if (next->second.address)
            json_append_string(edges, within);
    }
    json_set_flag(row, "x86_may_reorder", cycle->x86_may_reorder);
    json_set_flag(row, "arm_may_reorder", cycle->arm_may_reorder);
    json_set_string(row, "text", describe_reordering(cycle));
    json_set_count(row, "count", cycle->count);
}

void view_cycles(struct subject *subject) {
    struct cycle_analysis analysis = cycles_of(subject->profile);
    json_object *list = json_set_list(subject->facts, "cycles");
    for (size_t i = 0; i < subject_rows(subject, min_u64(analysis.cycles.count, MOST_CYCLES)); i++)
        set_cycle(subject, json_append_object(list), &analysis.cycles.items[i]);
    json_set_count(subject->totals, "cycles", analysis.cycles.count);
    json_set_format(
        subject->totals, "cycles_note",
        "A cycle is a pattern, not a bug. The search covered %.1f%% of all accesses, and "
        "found %" PRIu64 " shared location%s, of which %" PRIu64 " under a lock and so left out.%s",
        percent(subject->sharing.traced_accesses, subject->sharing.accesses), analysis.locations,
        plural(analysis.locations), analysis.guarded_locations,
        analysis.is_cut_short ? " Only the busiest were searched." : "");
    vector_deinit(&analysis.cycles);
}
