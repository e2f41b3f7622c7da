#include "analysis/sharing/conflicts.h"

#include "analysis/builds.h"
#include "support/machine.h"

// An access, on the line where it starts.
struct touch {
    const struct access_row *access;
    struct name space; // the build that the line is in, or the object if its address is not known
    uint64_t line;
    uint64_t owner;     // tells objects apart
    uint8_t first, end; // bytes of the line
};

DEFINE_VECTOR(touches, struct touch);

struct touch_span {
    const struct touch *first, *end;
};

struct byte_counts {
    uint64_t touches[CACHE_LINE], writes[CACHE_LINE];
    uint64_t owners[CACHE_LINE];
};

// The heaviest access so far, whose rival is looked for only at the end.
struct candidate {
    uint64_t weight;
    const struct touch *touch;
    struct touch_span line;
    unsigned rival_byte;
};

struct sums {
    uint64_t weights[CONFLICT_KIND_COUNT];
    struct candidate heaviest[CONFLICT_KIND_COUNT];
};

DEFINE_MAP(object_sums, struct name, struct sums, name_hash, name_equal);

static struct touch touch_at(const struct access_row *access, struct name space, uint64_t address,
                             uint64_t owner) {
    uint8_t first = address % CACHE_LINE;
    return (struct touch){access, space, address / CACHE_LINE,
                          owner,  first, min_u64(first + max_u64(access->size, 1), CACHE_LINE)};
}

static struct touch static_touch(const struct placement_map *placements,
                                 const struct access_row *access) {
    const struct placement_row *placement = placement_map_find(placements, access->object);
    return touch_at(access, placement ? placement->build_id : access->object,
                    (placement ? placement->address : 0) + access->offset, access->object.id);
}

static struct touch heap_touch(const struct access_row *access) {
    return touch_at(access, (struct name){0}, access->address, access->address - access->offset);
}

static int compare_lines(const struct touch *a, const struct touch *b) {
    int order = COMPARE(a->access->process, b->access->process);
    order = order ? order : COMPARE(a->space.id, b->space.id);
    return order ? order : COMPARE(a->line, b->line);
}

static int compare_touches(const void *left, const void *right) {
    const struct touch *a = left, *b = right;
    int order = compare_lines(a, b);
    order = order ? order : COMPARE(a->access->thread, b->access->thread);
    return order ? order : COMPARE(a->access, b->access);
}

static struct byte_counts count_bytes(struct touch_span span) {
    struct byte_counts counts = {0};
    for (const struct touch *touch = span.first; touch != span.end; touch++) {
        // Capped, so that sums cannot saturate and one thread's can be taken from the whole.
        uint64_t count = min_u64(touch->access->count, UINT32_MAX);
        for (unsigned byte = touch->first; byte < touch->end; byte++) {
            counts.touches[byte] += count;
            counts.writes[byte] += touch->access->kind & ACCESS_WRITE ? count : 0;
            counts.owners[byte] = touch->owner;
        }
    }
    return counts;
}

static void weigh_touch(struct object_sums *object_sums, const struct touch *touch,
                        struct touch_span line, const struct byte_counts *all,
                        const struct byte_counts *own) {
    const struct access_row *access = touch->access;
    struct candidate worst[CONFLICT_KIND_COUNT] = {0};
    for (unsigned byte = 0; byte < CACHE_LINE; byte++) {
        bool overlaps = byte >= touch->first && byte < touch->end;
        if (!overlaps && own->touches[byte])
            continue;
        uint64_t rivals = access->kind & ACCESS_WRITE ? all->touches[byte] - own->touches[byte]
                                                      : all->writes[byte] - own->writes[byte];
        enum conflict_kind kind = overlaps                            ? CONFLICT_TRUE
                                  : all->owners[byte] == touch->owner ? CONFLICT_WITHIN
                                                                      : CONFLICT_BETWEEN;
        if (min_u64(access->count, rivals) > worst[kind].weight)
            worst[kind] = (struct candidate){min_u64(access->count, rivals), touch, line, byte};
    }
    for (enum conflict_kind kind = 0; kind < CONFLICT_KIND_COUNT; kind++) {
        // A line that must travel anyway costs no more for what else is on it.
        if (kind != CONFLICT_TRUE)
            worst[kind].weight -= min_u64(worst[kind].weight, worst[CONFLICT_TRUE].weight);
        if (!worst[kind].weight)
            continue;
        struct sums *sums = object_sums_slot(object_sums, access->object);
        sums->weights[kind] = saturating_add(sums->weights[kind], worst[kind].weight);
        if (worst[kind].weight > sums->heaviest[kind].weight)
            sums->heaviest[kind] = worst[kind];
    }
}

static void weigh_line(struct object_sums *object_sums, struct touch_span line) {
    if (line.first->access->thread == line.end[-1].access->thread)
        return;
    struct byte_counts all = count_bytes(line);
    for (struct touch_span thread = {line.first, line.first}; thread.first != line.end;) {
        while (thread.end != line.end && thread.end->access->thread == thread.first->access->thread)
            thread.end++;
        struct byte_counts own = count_bytes(thread);
        for (; thread.first != thread.end; thread.first++)
            weigh_touch(object_sums, thread.first, line, &all, &own);
    }
}

static const struct access_row *find_rival(const struct candidate *candidate) {
    const struct access_row *own = candidate->touch->access, *rival = NULL;
    for (const struct touch *touch = candidate->line.first; touch != candidate->line.end; touch++) {
        const struct access_row *other = touch->access;
        if (other->thread != own->thread && (own->kind | other->kind) & ACCESS_WRITE &&
            touch->first <= candidate->rival_byte && candidate->rival_byte < touch->end &&
            (!rival || other->count > rival->count))
            rival = other;
    }
    return rival;
}

struct conflict_list conflicts_find(const struct profile *profile, bool on_heap) {
    SCOPED(placement_map_deinit) struct placement_map placements = profile_placements(profile);
    SCOPED(vector_deinit) struct touches touches = {0};
    if (on_heap)
        TABLE_FOR_EACH (access, &profile->tables, heap_accesses)
            VECTOR_PUSH(&touches, heap_touch(access));
    else
        TABLE_FOR_EACH (access, &profile->tables, accesses)
            VECTOR_PUSH(&touches, static_touch(&placements, access));
    VECTOR_SORT(&touches, compare_touches);

    SCOPED(object_sums_deinit) struct object_sums object_sums = {0};
    for (size_t first = 0, end = 0; first < touches.count; first = end) {
        while (end < touches.count && !compare_lines(&touches.items[first], &touches.items[end]))
            end++;
        weigh_line(&object_sums, (struct touch_span){touches.items + first, touches.items + end});
    }

    struct conflict_list conflicts = {0};
    MAP_FOR_EACH (entry, &object_sums)
        for (enum conflict_kind kind = 0; kind < CONFLICT_KIND_COUNT; kind++) {
            const struct candidate *heaviest = &entry->value.heaviest[kind];
            if (heaviest->weight)
                VECTOR_PUSH(&conflicts, (struct conflict){.kind = kind,
                                                          .weight = entry->value.weights[kind],
                                                          .own = heaviest->touch->access,
                                                          .rival = find_rival(heaviest)});
        }
    return conflicts;
}
