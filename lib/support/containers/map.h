// A typed hash map with open addressing and inline entries. All zero is empty. Growth moves the
// entries, and their order is arbitrary: sort before anything reaches the output.
//
//     DEFINE_MAP(hits, uint64_t, uint64_t, hash_u64, u64_equal);
//     *hits_slot(&map, address) += 1; // a new slot starts as zero
#pragma once

#include "support/alloc.h"
#include "support/hash.h"

#include <stdlib.h>
#include <string.h>

static inline bool u64_equal(uint64_t a, uint64_t b) {
    return a == b;
}

#define MAP_FUNCTION static inline __attribute__((unused))

// Defines struct TAG with TAG_find (null when absent), TAG_slot, TAG_prefetch and TAG_deinit. Call
// TAG_make_room before adding all of another map: its keys come in the order of their hashes, and
// would pile up at the front of a table that is still to grow.
#define DEFINE_MAP(tag, key_type, value_type, hash_key, keys_equal)                                \
    struct tag##_entry {                                                                           \
        uint64_t hash; /* zero in a free entry */                                                  \
        key_type key;                                                                              \
        value_type value;                                                                          \
    };                                                                                             \
    struct tag {                                                                                   \
        struct tag##_entry *entries;                                                               \
        size_t count, capacity;                                                                    \
    };                                                                                             \
    MAP_FUNCTION struct tag##_entry *tag##_probe(const struct tag *map, key_type key,              \
                                                 uint64_t hash) {                                  \
        for (size_t i = hash;; i++) {                                                              \
            struct tag##_entry *entry = &map->entries[i & (map->capacity - 1)];                    \
            if (!entry->hash || (entry->hash == hash && keys_equal(entry->key, key)))              \
                return entry;                                                                      \
        }                                                                                          \
    }                                                                                              \
    MAP_FUNCTION value_type *tag##_find(const struct tag *map, key_type key) {                     \
        if (!map->count)                                                                           \
            return NULL;                                                                           \
        struct tag##_entry *entry = tag##_probe(map, key, map_mark_used(hash_key(key)));           \
        return entry->hash ? &entry->value : NULL;                                                 \
    }                                                                                              \
    MAP_FUNCTION void tag##_make_room(struct tag *map, const struct tag *other) {                  \
        size_t count = map->count;                                                                 \
        MAP_FOR_EACH (entry, other)                                                                \
            count += !tag##_find(map, entry->key);                                                 \
        while (count * 4 > map->capacity * 3)                                                      \
            map->entries = map_grow(map->entries, &map->capacity, sizeof(*map->entries));          \
    }                                                                                              \
    MAP_FUNCTION void tag##_prefetch(const struct tag *map, key_type key) {                        \
        if (map->count)                                                                            \
            prefetch(&map->entries[hash_key(key) & (map->capacity - 1)]);                          \
    }                                                                                              \
    MAP_FUNCTION value_type *tag##_slot(struct tag *map, key_type key) {                           \
        if (map->count * 4 >= map->capacity * 3)                                                   \
            map->entries = map_grow(map->entries, &map->capacity, sizeof(*map->entries));          \
        uint64_t hash = map_mark_used(hash_key(key));                                              \
        struct tag##_entry *entry = tag##_probe(map, key, hash);                                   \
        if (!entry->hash) {                                                                        \
            entry->hash = hash;                                                                    \
            entry->key = key;                                                                      \
            map->count++;                                                                          \
        }                                                                                          \
        return &entry->value;                                                                      \
    }                                                                                              \
    MAP_FUNCTION void tag##_deinit(struct tag *map) {                                              \
        free(map->entries);                                                                        \
        *map = (struct tag){0};                                                                    \
    }                                                                                              \
    struct tag

// A map whose keys are hashed and compared as bytes, so `key_type` must have no padding.
#define DEFINE_BYTES_MAP(tag, key_type, value_type)                                                \
    MAP_FUNCTION uint64_t tag##_hash(key_type key) {                                               \
        return map_hash_words(&key, sizeof(key));                                                  \
    }                                                                                              \
    MAP_FUNCTION bool tag##_equal(key_type a, key_type b) {                                        \
        return memcmp(&a, &b, sizeof(a)) == 0;                                                     \
    }                                                                                              \
    DEFINE_MAP(tag, key_type, value_type, tag##_hash, tag##_equal)

// `entry` points at each entry in turn, which has a `key` and a `value`.
#define MAP_FOR_EACH(entry, map)                                                                   \
    for (__typeof__(&*(map)->entries) entry = (map)->entries;                                      \
         (entry = map_skip_free(entry, (map)->entries, (map)->capacity, sizeof(*entry))); entry++)

static inline uint64_t map_mark_used(uint64_t hash) {
    return hash | (uint64_t)1 << 63;
}

static inline uint64_t map_hash_words(const void *key, size_t size) {
    uint64_t hash = 0;
    for (size_t done = 0; done < size; done += sizeof(hash)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)key + done, min_u64(sizeof(word), size - done));
        hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15U;
    }
    return hash_u64(hash);
}

void *map_grow(void *entries, size_t *capacity, size_t entry_size);
void *map_skip_free(void *entry, const void *entries, size_t capacity, size_t entry_size);

DEFINE_MAP(u64_map, uint64_t, uint64_t, hash_u64, u64_equal);
