// A simulator's counts, such as cache misses, by function and by line.
#include "report/views/views.h"

// Valgrind's names. Versions before 3.6 called the last level L2.
static const struct event {
    const char *name, *meaning;
    bool is_cache_miss;
} known_events[] = {
    {"Ir", "instructions", false},
    {"I1mr", "first-level instruction misses", true},
    {"ILmr", "last-level instruction misses", true},
    {"I2mr", "last-level instruction misses", true},
    {"Dr", "reads", false},
    {"D1mr", "first-level read misses", true},
    {"DLmr", "last-level read misses", true},
    {"D2mr", "last-level read misses", true},
    {"Dw", "writes", false},
    {"D1mw", "first-level write misses", true},
    {"DLmw", "last-level write misses", true},
    {"D2mw", "last-level write misses", true},
    {"Bc", "conditional branches", false},
    {"Bcm", "mispredicted conditional branches", false},
    {"Bi", "indirect branches", false},
    {"Bim", "mispredicted indirect branches", false},
};

// One past the known events for any other.
static size_t event_rank(const struct subject *subject, struct name event) {
    size_t rank = 0;
    while (rank < ARRAY_COUNT(known_events) &&
           strcmp(known_events[rank].name, subject_string(subject, event)) != 0)
        rank++;
    return rank;
}

static int compare_events(const void *left, const void *right, void *subject) {
    const struct name_count *a = left, *b = right;
    int by_rank = COMPARE(event_rank(subject, a->name), event_rank(subject, b->name));
    return by_rank ? by_rank : subject_compare(subject, a->name, b->name);
}

struct site {
    struct name function, file;
    uint32_t line;
};

struct site_cost {
    uint64_t misses, all;
    struct name_counts events;
};

DEFINE_BYTES_MAP(site_costs, struct site, struct site_cost);

static int compare_sites(const void *left, const void *right, void *subject) {
    const struct site_costs_entry *a = left, *b = right;
    int order = COMPARE(b->value.misses, a->value.misses);
    order = order ? order : COMPARE(b->value.all, a->value.all);
    order = order ? order : subject_compare(subject, a->key.function, b->key.function);
    order = order ? order : subject_compare(subject, a->key.file, b->key.file);
    return order ? order : COMPARE(a->key.line, b->key.line);
}

static void cost_add(const struct subject *subject, struct site_cost *sum,
                     const struct cost_row *cost) {
    size_t rank = event_rank(subject, cost->event);
    if (rank < ARRAY_COUNT(known_events) && known_events[rank].is_cache_miss)
        count_add(&sum->misses, cost->count);
    count_add(&sum->all, cost->count);
    name_counts_add(&sum->events, cost->event, cost->count);
}

static void set_site(const struct subject *subject, json_object *row,
                     struct site_costs_entry *site) {
    set_symbol(row, subject_string(subject, site->key.function));
    if (site->key.file.id) {
        json_set_string(row, "file", subject_string(subject, site->key.file));
        json_set_count(row, "line", site->key.line);
    }
    json_set_count(row, "misses", site->value.misses);
    json_object *counts = json_set_object(row, "counts");
    VECTOR_SORT_WITH(&site->value.events, compare_events, subject);
    VECTOR_FOR_EACH (event, &site->value.events)
        json_set_count(counts, subject_string(subject, event->name), event->count);
}

static void list_sites(const struct subject *subject, json_object *list, bool by_line) {
    SCOPED(site_costs_deinit) struct site_costs costs = {0};
    TABLE_FOR_EACH (cost, &subject->profile->tables, costs) {
        struct site site = by_line ? (struct site){cost->function, cost->file, cost->line}
                                   : (struct site){.function = cost->function};
        cost_add(subject, site_costs_slot(&costs, site), cost);
    }
    SCOPED(vector_deinit) VECTOR(struct site_costs_entry) sites = {0};
    MAP_FOR_EACH (site, &costs)
        VECTOR_PUSH(&sites, *site);
    VECTOR_SORT_WITH(&sites, compare_sites, subject);
    for (size_t i = 0; i < subject_rows(subject, sites.count); i++)
        set_site(subject, json_append_object(list), &sites.items[i]);
    VECTOR_FOR_EACH (site, &sites)
        vector_deinit(&site->value.events);
}

void view_misses(struct subject *subject) {
    struct site_cost all = {0};
    TABLE_FOR_EACH (cost, &subject->profile->tables, costs)
        cost_add(subject, &all, cost);
    VECTOR_SORT_WITH(&all.events, compare_events, subject);

    json_object *view = json_set_object(subject->facts, "misses");
    json_set_count(subject->totals, "cache_misses", all.misses);
    json_object *events = json_set_list(view, "events");
    VECTOR_FOR_EACH (event, &all.events) {
        size_t rank = event_rank(subject, event->name);
        json_object *row = json_append_object(events);
        json_set_string(row, "name", subject_string(subject, event->name));
        json_set_count(row, "total", event->count);
        if (rank < ARRAY_COUNT(known_events))
            json_set_string(row, "meaning", known_events[rank].meaning);
    }
    vector_deinit(&all.events);
    list_sites(subject, json_set_list(view, "functions"), false);
    list_sites(subject, json_set_list(view, "lines"), true);
}
