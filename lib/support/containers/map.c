#include "support/containers/map.h"

#include <sys/mman.h>

enum { FIRST_CAPACITY = 8, HUGE_PAGE = 2 << 20 };

// Look-ups land anywhere in a table, so on small pages nearly each would miss the TLB.
static char *allocate_entries(size_t capacity, size_t entry_size) {
    char *entries = xcalloc(capacity, entry_size);
    size_t size = capacity * entry_size, skipped = -(uintptr_t)entries % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise(entries + skipped, align_down(size - skipped, HUGE_PAGE), MADV_HUGEPAGE);
    return entries;
}

static uint64_t entry_hash(const char *entry) {
    uint64_t hash;
    memcpy(&hash, entry, sizeof(hash));
    return hash;
}

void *map_grow(void *entries, size_t *capacity, size_t entry_size) {
    size_t grown_capacity = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    char *grown = allocate_entries(grown_capacity, entry_size);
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
