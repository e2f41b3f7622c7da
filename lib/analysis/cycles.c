#include "analysis/cycles.h"

#include <ctype.h>

enum { MOST_PAIRS = 400, MOST_STEPS = 1 << 22 };

// A part, with the threads that made it. A cycle can need no more than these.
struct segment {
    uint64_t process;
    struct cycle_part part;
    uint32_t threads[MOST_CYCLE_THREADS];
    size_t thread_count;
};

DEFINE_VECTOR(segments, struct segment);

struct search {
    const struct names *names;
    struct cycle_analysis *analysis;
    struct u64_map known; // a cycle's identity -> 1 + its index
    struct segments pairs, writes;
    const struct segment *path[MOST_CYCLE_THREADS];
    size_t steps_left;
};

// In the order that picks the rotation by which a cycle is named.
static const char *const kinds[] = {"W", "WW", "RR", "RW", "WR"};

static int kind_rank(const struct cycle_part *part) {
    static const int ranks[2][2] = {{2, 3}, {4, 1}};
    return part->second.address ? ranks[!!part->first.is_write][!!part->second.is_write] : 0;
}

const char *cycle_part_kinds(const struct cycle_part *part) {
    return kinds[kind_rank(part)];
}

static int event_compare(const struct names *names, const struct shared_event *a,
                         const struct shared_event *b) {
    int order = names_compare(names, a->object, b->object);
    order = order ? order : COMPARE(a->is_write, b->is_write);
    order = order ? order : names_compare(names, a->file, b->file);
    order = order ? order : COMPARE(a->line, b->line);
    return order ? order : COMPARE(a->address, b->address);
}

static int part_compare(const struct names *names, const struct cycle_part *a,
                        const struct cycle_part *b) {
    int order = event_compare(names, &a->first, &b->first);
    return order ? order : event_compare(names, &a->second, &b->second);
}

static bool is_lesser_rotation(const struct search *search, size_t count, size_t a, size_t b) {
    int order = 0;
    for (size_t i = 0; !order && i < count; i++)
        order = kind_rank(&search->path[(a + i) % count]->part) -
                kind_rank(&search->path[(b + i) % count]->part);
    return (order
                ? order
                : part_compare(search->names, &search->path[a]->part, &search->path[b]->part)) < 0;
}

static void name_cycle(struct cycle *cycle) {
    static const char *const names[][2] = {
        {"WW+RR", "mp"},      {"WR+WR", "sb"},      {"RW+RW", "lb"},       {"WW+WW", "2+2w"},
        {"WW+WR", "r"},       {"WW+RW", "s"},       {"W+RW+RR", "wrc"},    {"W+RR+WR", "rwc"},
        {"W+RW+RW", "wwc"},   {"WW+RW+RR", "isa2"}, {"W+RR+W+RR", "iriw"}, {"WR+WR+WR", "3.sb"},
        {"RW+RW+RW", "3.lb"}, {"WW+WW+WW", "3.2w"}};
    for (size_t i = 0; i < cycle->part_count; i++)
        strcat(strcat(cycle->name, i ? "+" : ""), cycle_part_kinds(&cycle->parts[i]));
    for (size_t i = 0; i < ARRAY_COUNT(names); i++)
        if (strcmp(cycle->name, names[i][0]) == 0)
            strcpy(cycle->name, names[i][1]);
    for (char *c = cycle->name; *c; c++)
        *c = (char)tolower(*c);
}

static int cycle_compare(const void *left, const void *right, void *names) {
    const struct cycle *a = left, *b = right;
    int order = COMPARE(a->part_count, b->part_count);
    order = order ? order : COMPARE(a->is_looped, b->is_looped);
    order = order ? order : COMPARE(b->x86_may_reorder, a->x86_may_reorder);
    order = order ? order : COMPARE(b->arm_may_reorder, a->arm_may_reorder);
    order = order ? order : COMPARE(b->count, a->count);
    for (size_t i = 0; !order && i < a->part_count; i++)
        order = part_compare(names, &a->parts[i], &b->parts[i]);
    return order;
}

// x86 lets only a load pass an earlier store. Arm may swap any two accesses.
static void add_cycle(struct search *search, size_t count) {
    size_t start = 0;
    for (size_t i = 1; i < count; i++)
        start = is_lesser_rotation(search, count, i, start) ? i : start;
    struct cycle cycle = {.part_count = count, .count = UINT64_MAX};
    uint64_t identity = 0;
    for (size_t i = 0; i < count; i++) {
        const struct cycle_part *part = &search->path[(start + i) % count]->part;
        bool is_loose = part->second.address && !part->is_fenced;
        cycle.parts[i] = *part;
        cycle.arm_may_reorder |= is_loose;
        cycle.x86_may_reorder |= is_loose && part->first.is_write && !part->second.is_write;
        cycle.is_looped |= part->is_looped;
        cycle.count = min_u64(cycle.count, part->count);
        identity = hash_combine(hash_combine(identity, kind_rank(part)), part->first.object.id);
    }
    name_cycle(&cycle);
    uint64_t *number = u64_map_slot(&search->known, identity);
    if (!*number) {
        VECTOR_PUSH(&search->analysis->cycles, cycle);
        *number = search->analysis->cycles.count;
    }
    struct cycle *known = &search->analysis->cycles.items[*number - 1];
    if (cycle.x86_may_reorder != known->x86_may_reorder
            ? cycle.x86_may_reorder
            : cycle_compare(&cycle, known, (void *)search->names) < 0)
        *known = cycle;
}

// Whether each segment from `next` on can have a thread of its own.
static bool has_threads(const struct search *search, size_t count, size_t next, uint32_t *chosen) {
    for (size_t i = 0; next < count && i < search->path[next]->thread_count; i++) {
        chosen[next] = search->path[next]->threads[i];
        bool is_free = true;
        for (size_t earlier = 0; earlier < next; earlier++)
            is_free &= chosen[earlier] != chosen[next];
        if (is_free && has_threads(search, count, next + 1, chosen))
            return true;
    }
    return next == count;
}

static bool leads_to(const struct segment *from, const struct segment *to) {
    const struct shared_event *last = cycle_part_last(&from->part);
    if (last->address != to->part.first.address)
        return false;
    return from->part.second.address ? last->is_write || to->part.first.is_write
                                     : !to->part.first.is_write;
}

static bool has_visited(const struct search *search, size_t count, uint64_t address) {
    for (size_t i = 1; i < count; i++)
        if (search->path[i]->part.first.address == address)
            return true;
    return false;
}

// A cycle is found from the first of its pairs.
static void extend(struct search *search, size_t count) {
    const struct segment *first = search->path[0], *last = search->path[count - 1];
    uint32_t chosen[MOST_CYCLE_THREADS];
    if (!search->steps_left || !has_threads(search, count, 0, chosen))
        return;
    if (leads_to(last, first))
        add_cycle(search, count);
    if (count == MOST_CYCLE_THREADS)
        return;
    search->steps_left -= min_u64(search->steps_left, search->pairs.count + search->writes.count);
    VECTOR_FOR_EACH (write, &search->writes) {
        search->path[count] = write;
        if (last->part.second.address && leads_to(last, write))
            extend(search, count + 1);
    }
    if (cycle_part_last(&last->part)->address == first->part.first.address)
        return;
    for (const struct segment *pair = first + 1; pair <= VECTOR_LAST(&search->pairs); pair++) {
        search->path[count] = pair;
        if (leads_to(last, pair) && !has_visited(search, count, pair->part.second.address))
            extend(search, count + 1);
    }
}

static int segment_compare(const void *left, const void *right, void *names) {
    const struct segment *a = left, *b = right;
    int order = COMPARE(a->process, b->process);
    order = order ? order : part_compare(names, &a->part, &b->part);
    return order ? order : COMPARE(a->threads[0], b->threads[0]);
}

static int most_seen_first(const void *left, const void *right, void *names) {
    const struct segment *a = left, *b = right;
    int order = COMPARE(b->part.count, a->part.count);
    return order ? order : segment_compare(a, b, names);
}

static void add_segment(struct search *search, const struct segment *more) {
    struct segments *list = more->part.second.address ? &search->pairs : &search->writes;
    struct segment *last = list->count ? VECTOR_LAST(list) : NULL;
    if (!last || part_compare(search->names, &last->part, &more->part)) {
        VECTOR_PUSH(list, *more);
        return;
    }
    last->part.is_fenced &= more->part.is_fenced;
    last->part.is_looped &= more->part.is_looped;
    count_add(&last->part.count, more->part.count);
    if (last->thread_count < MOST_CYCLE_THREADS &&
        last->threads[last->thread_count - 1] != more->threads[0])
        last->threads[last->thread_count++] = more->threads[0];
}

static void keep_most_seen(struct search *search, struct segments *list) {
    VECTOR_SORT_WITH(list, most_seen_first, search->names);
    search->analysis->is_cut_short |= list->count > MOST_PAIRS;
    list->count = min_u64(list->count, MOST_PAIRS);
}

static void search_process(struct search *search) {
    keep_most_seen(search, &search->pairs);
    keep_most_seen(search, &search->writes);
    VECTOR_FOR_EACH (pair, &search->pairs) {
        search->steps_left = MOST_STEPS / search->pairs.count * MOST_CYCLE_THREADS;
        search->path[0] = pair;
        extend(search, 1);
        search->analysis->is_cut_short |= !search->steps_left;
    }
    search->pairs.count = search->writes.count = 0;
}

struct cycle_analysis cycles_of(const struct profile *profile) {
    struct cycle_analysis analysis = {0};
    SCOPED(vector_deinit) struct segments all = {0};
    SCOPED(u64_map_deinit) struct u64_map locations = {0};
    TABLE_FOR_EACH (row, &profile->tables, orders) {
        if (!(*u64_map_slot(&locations, hash_combine(row->process, row->first.address)))++)
            analysis.guarded_locations += row->is_guarded != 0;
        if (!row->is_guarded && (row->second.address || row->first.is_write))
            VECTOR_PUSH(&all, (struct segment){row->process,
                                               {row->first, row->second, row->is_fenced,
                                                row->is_looped, row->count},
                                               {row->thread},
                                               1});
    }
    analysis.locations = locations.count;
    VECTOR_SORT_WITH(&all, segment_compare, &profile->names);
    struct search search = {.names = &profile->names, .analysis = &analysis};
    VECTOR_FOR_EACH (segment, &all) {
        add_segment(&search, segment);
        if (segment == VECTOR_LAST(&all) || segment[1].process != segment->process)
            search_process(&search);
    }
    VECTOR_SORT_WITH(&analysis.cycles, cycle_compare, &profile->names);
    u64_map_deinit(&search.known);
    vector_deinit(&search.pairs);
    vector_deinit(&search.writes);
    return analysis;
}
