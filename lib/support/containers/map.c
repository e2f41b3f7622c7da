#include "support/containers/map.h"

enum { FIRST_CAPACITY = 8 };

static uint64_t entry_hash(const char *entry) {
    uint64_t hash;
    memcpy(&hash, entry, sizeof(hash));
    return hash;
}

void *map_grow(void *entries, size_t *capacity, size_t entry_size) {
    size_t grown_capacity = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    char *grown = xcalloc_huge(grown_capacity, entry_size);
    for (size_t i = 0; i < *capacity; i++) {
        const char *entry = (const char *)entries + i * entry_size;
        if (!entry_hash(entry))
            continue;
        size_t home = entry_hash(entry) & (grown_capacity - 1);
        while (entry_hash(grown + home * entry_size))
            home = (home + 1) & (grown_capacity - 1);
        memcpy(grown + home * entry_size, entry, entry_size);
    }
    free(entries);
    *capacity = grown_capacity;
    return grown;
}

void *map_skip_free(void *entry, const void *entries, size_t capacity, size_t entry_size) {
    if (!entries)
        return NULL;
    const char *end = (const char *)entries + capacity * entry_size;
    for (char *next = entry; next < end; next += entry_size)
        if (entry_hash(next))
            return next;
    return NULL;
}
