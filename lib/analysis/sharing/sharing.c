#include "analysis/sharing/sharing.h"

enum {
    MINOR_FRACTION = 10, // a kind of conflict this much lighter than the object's worst is noise
    ESTABLISHED_WEIGHT = 50,       // with fewer, the threads may only have handed the object over
    ESTABLISHED_OBSERVATIONS = 10, // of each side; one burst can hold thousands of accesses
    PRESSING_FRACTION = 100,       // of the accesses examined
};

struct instance {
    uint64_t object, process;
};

// What one process did with one object.
struct use {
    uint32_t thread; // the first to be seen
    bool has_several_threads, is_written, may_be_written;
};

DEFINE_BYTES_MAP(uses, struct instance, struct use);
DEFINE_MAP(object_map, struct name, struct shared_object, name_hash, name_equal);

static void add_use(struct uses *uses, struct instance instance, uint32_t thread, uint32_t kind) {
    if (!uses_find(uses, instance))
        uses_slot(uses, instance)->thread = thread;
    struct use *use = uses_slot(uses, instance);
    use->has_several_threads |= use->thread != thread;
    use->is_written |= (kind & ACCESS_WRITE) != 0;
    use->may_be_written |= kind != ACCESS_READ;
}

static bool is_store(uint32_t kind) {
    return (kind & (ACCESS_READ | ACCESS_WRITE)) == ACCESS_WRITE;
}

// Object 0 stands for all the memory of a process.
static struct uses find_uses(const struct profile *profile, struct sharing_analysis *analysis) {
    struct uses uses = {0};
    TABLE_FOR_EACH (run, &profile->tables, runs)
        analysis->sees_stores |=
            strstr(names_string(&profile->names, run->event), "-clock") != NULL;
    TABLE_FOR_EACH (row, &profile->tables, traffic) {
        add_use(&uses, (struct instance){0, row->process}, row->thread, row->kind);
        analysis->sees_stores |= is_store(row->kind);
        count_add(&analysis->accesses, row->count);
        if (row->region != REGION_STATIC && row->region != REGION_READ_ONLY)
            count_add(&analysis->unexamined_accesses, row->count);
    }
    TABLE_FOR_EACH (row, &profile->tables, accesses) {
        add_use(&uses, (struct instance){0, row->process}, row->thread, row->kind);
        add_use(&uses, (struct instance){row->object.id, row->process}, row->thread, row->kind);
        analysis->sees_stores |= is_store(row->kind);
    }
    return uses;
}

// What all threaded processes together did with one object.
struct combined_use {
    uint64_t users;
    bool has_several_threads, is_written, may_be_written;
};

DEFINE_MAP(combined_uses, struct name, struct combined_use, name_hash, name_equal);

static struct combined_uses combine_uses(const struct uses *uses, bool sees_stores) {
    struct combined_uses combined = {0};
    MAP_FOR_EACH (entry, uses) {
        struct instance process = {0, entry->key.process};
        if (!entry->key.object || !uses_find(uses, process)->has_several_threads)
            continue;
        struct combined_use *use = combined_uses_slot(&combined, (struct name){entry->key.object});
        use->users += hash_combine(entry->key.process, entry->value.thread + 1);
        use->has_several_threads |= entry->value.has_several_threads;
        use->is_written |= entry->value.is_written;
        use->may_be_written |= entry->value.may_be_written || !sees_stores;
    }
    return combined;
}

static void classify(struct object_map *objects, const struct combined_uses *uses,
                     const struct profile *profile) {
    SCOPED(u64_map_deinit) struct u64_map writable = {0};
    TABLE_FOR_EACH (row, &profile->tables, objects)
        if (row->region != REGION_READ_ONLY)
            u64_map_slot(&writable, row->object.id);
    MAP_FOR_EACH (entry, uses) {
        const struct combined_use *use = &entry->value;
        if (!u64_map_find(&writable, entry->key.id) ||
            (use->has_several_threads && !use->may_be_written))
            continue;
        // What one thread was seen only to read, others may read too, so it is used in another way.
        *object_map_slot(objects, entry->key) = (struct shared_object){
            .sharing = use->has_several_threads ? SHARING_CONTENDED : SHARING_ONE_THREAD,
            .user = hash_combine(use->users, use->may_be_written),
            .is_written = use->is_written,
        };
    }
}

uint64_t shared_object_weight(const struct shared_object *object) {
    uint64_t worst = 0;
    for (enum conflict_kind kind = 0; kind < CONFLICT_KIND_COUNT; kind++)
        worst = max_u64(worst, object->conflicts[kind].weight);
    return worst;
}

static bool was_seen_often(const struct access_row *access) {
    return (access->observations ? access->observations : access->count) >=
           ESTABLISHED_OBSERVATIONS;
}

static void weigh_evidence(struct shared_object *object, uint64_t examined) {
    uint64_t worst = shared_object_weight(object);
    for (enum conflict_kind kind = 0; kind < CONFLICT_KIND_COUNT; kind++) {
        struct conflict *conflict = &object->conflicts[kind];
        if (conflict->weight <= worst / MINOR_FRACTION)
            *conflict = (struct conflict){0};
        conflict->is_established = conflict->weight >= ESTABLISHED_WEIGHT &&
                                   was_seen_often(conflict->own) && was_seen_often(conflict->rival);
        conflict->is_pressing =
            conflict->is_established && conflict->weight >= examined / PRESSING_FRACTION;
    }
    if (object->conflicts[CONFLICT_WITHIN].is_established)
        object->sharing = SHARING_WITHIN;
}

static void examine_heap(struct sharing_analysis *analysis, const struct profile *profile) {
    TABLE_FOR_EACH (row, &profile->tables, heaps)
        count_add(&analysis->traced_accesses, row->accesses);
    analysis->traced_accesses = min_u64(analysis->traced_accesses, analysis->accesses);
    if (analysis->accesses)
        analysis->unexamined_accesses =
            count_times(analysis->unexamined_accesses,
                        1 - (double)analysis->traced_accesses / (double)analysis->accesses);
    SCOPED(object_map_deinit) struct object_map objects = {0};
    SCOPED(vector_deinit) struct conflict_list conflicts = conflicts_find(profile, true);
    VECTOR_FOR_EACH (conflict, &conflicts)
        object_map_slot(&objects, conflict->own->object)->conflicts[conflict->kind] = *conflict;
    MAP_FOR_EACH (entry, &objects) {
        entry->value.object = entry->key;
        entry->value.is_on_heap = true;
        weigh_evidence(&entry->value, analysis->traced_accesses);
        VECTOR_PUSH(&analysis->heap_objects, entry->value);
    }
}

struct sharing_analysis sharing_of(const struct profile *profile) {
    struct sharing_analysis analysis = {0};
    SCOPED(uses_deinit) struct uses uses = find_uses(profile, &analysis);
    SCOPED(combined_uses_deinit) struct combined_uses combined =
        combine_uses(&uses, analysis.sees_stores);
    examine_heap(&analysis, profile);
    if (!combined.count)
        return analysis;
    SCOPED(object_map_deinit) struct object_map objects = {0};
    classify(&objects, &combined, profile);
    SCOPED(vector_deinit) struct conflict_list conflicts = conflicts_find(profile, false);
    VECTOR_FOR_EACH (conflict, &conflicts)
        object_map_slot(&objects, conflict->own->object)->conflicts[conflict->kind] = *conflict;

    uint64_t static_accesses = 0;
    TABLE_FOR_EACH (row, &profile->tables, accesses)
        count_add(&static_accesses, row->count);
    MAP_FOR_EACH (entry, &objects) {
        entry->value.object = entry->key;
        weigh_evidence(&entry->value, static_accesses);
        VECTOR_PUSH(&analysis.objects, entry->value);
    }
    return analysis;
}

void sharing_deinit(struct sharing_analysis *analysis) {
    vector_deinit(&analysis->objects);
    vector_deinit(&analysis->heap_objects);
}
