#include "layout/usage.h"

#include "layout/keys.h"

static struct usage *usage_slot(struct usages *usages, uint64_t key) {
    uint64_t *number = u64_map_slot(&usages->by_key, key);
    if (!*number) {
        VECTOR_PUSH(usages, (struct usage){.key = key});
        *number = usages->count;
    }
    return &usages->items[*number - 1];
}

static struct text text_of(const struct profile *profile, struct name name) {
    return text_from(names_string(&profile->names, name));
}

struct usage *usages_find(const struct usages *usages, const struct profile *profile,
                          struct name object) {
    const uint64_t *number = u64_map_find(&usages->by_key, key_of_object(text_of(profile, object)));
    return number ? &usages->items[*number - 1] : NULL;
}

static bool holds_tables(struct text object_key) {
    return text_starts_with(object_key, "<.rodata") ||
           text_starts_with(object_key, "<.data.rel.ro");
}

// The size of a function's tables is not known, so the lines that were touched stand in for it.
static struct usage *usage_of_tables(struct usages *usages, const struct profile *profile,
                                     const struct access_row *access, struct u64_map *lines_seen) {
    if (!access->function.id || !holds_tables(text_of(profile, access->object)))
        return NULL;
    uint64_t key = key_of_tables(key_of_function(text_of(profile, access->function)));
    struct usage *usage = usage_slot(usages, key);
    uint64_t line = hash_combine(hash_combine(key, access->object.id), access->offset / CACHE_LINE);
    if ((*u64_map_slot(lines_seen, line))++ == 0)
        usage->size += CACHE_LINE;
    return usage;
}

void usages_collect(struct usages *usages, const struct profile *profile) {
    TABLE_FOR_EACH (object, &profile->tables, objects) {
        if (object->kind == OBJECT_UNNAMED)
            continue;
        struct usage *usage = usage_slot(usages, key_of_object(text_of(profile, object->object)));
        usage->size = max_u64(usage->size, object->size);
        usage->is_writable |= object->region != REGION_READ_ONLY;
    }
    SCOPED(u64_map_deinit) struct u64_map lines_seen = {0};
    TABLE_FOR_EACH (access, &profile->tables, accesses) {
        struct usage *usage = usages_find(usages, profile, access->object);
        if (!usage && !(usage = usage_of_tables(usages, profile, access, &lines_seen)))
            continue;
        count_add(&usage->accesses, access->count);
        if (access->kind & ACCESS_WRITE)
            count_add(&usage->writes, access->count);
        if (access->kind & ACCESS_READ || !(access->kind & ACCESS_WRITE))
            count_add(&usage->reads, access->count);
    }
}

void usages_deinit(struct usages *usages) {
    u64_map_deinit(&usages->by_key);
    vector_deinit(usages);
}

// A write takes its whole line away from every other core. So objects that one thread alone writes
// go only with each other, and one that passes between threads goes with nothing.
void usages_find_owners(struct usages *usages, const struct profile *profile) {
    SCOPED(sharing_deinit) struct sharing_analysis sharing = sharing_of(profile);
    VECTOR_FOR_EACH (shared, &sharing.objects) {
        struct usage *usage = usages_find(usages, profile, shared->object);
        if (!usage || shared->sharing == SHARING_NONE)
            continue;
        // A large array would push the rest of its group far from the other hot data.
        bool goes_alone = shared->sharing != SHARING_ONE_THREAD || usage->size > SMALL_PAGE;
        usage->sharing = shared->sharing;
        usage->owner = (goes_alone ? usage->key : shared->user) | 1;
    }
}
