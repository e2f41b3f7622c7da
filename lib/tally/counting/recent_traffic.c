#include "tally/counting/recent_traffic.h"

enum { ENTRY_COUNT = 1 << RECENT_TRAFFIC_BITS };

// The table is too large for the cache, so counts are stored some time after they were fetched.
static void evict(struct recent_traffic *recent, size_t index, struct series_list *series) {
    struct pending_traffic owner = recent->owners[index];
    owner.count = recent->entries[index].count;
    if (!recent->entries[index].setting || !owner.key.ip)
        return;
    traffic_counts_prefetch(&series->items[owner.series].data.traffic, owner.key);
    VECTOR_PUSH(&recent->evicted, owner);
}

static void store_evicted(struct recent_traffic *recent, struct series_list *series) {
    VECTOR_FOR_EACH (owner, &recent->evicted)
        count_add(
            &traffic_counts_slot(&series->items[owner->series].data.traffic, owner->key)->count,
            owner->count);
    recent->evicted.count = 0;
}

void recent_traffic_enter(struct recent_traffic *recent, struct traffic_setting setting,
                          struct series_list *series) {
    store_evicted(recent, series);
    if (recent->setting_number == UINT32_MAX)
        recent_traffic_flush(recent, series);
    if (!recent->entries) {
        recent->entries = xcalloc(ENTRY_COUNT, sizeof(*recent->entries));
        recent->owners = xcalloc(ENTRY_COUNT, sizeof(*recent->owners));
    }
    recent->setting_number += memcmp(&setting, &recent->setting, sizeof(setting)) != 0;
    recent->setting = setting;
}

void recent_traffic_add(struct recent_traffic *recent, const struct access *access,
                        struct traffic_key key, uint64_t weight, struct series_list *series) {
    size_t index = recent_traffic_entry(recent, access) - recent->entries;
    evict(recent, index, series);
    recent->entries[index] =
        (struct recent_access){access->ip, access_shape(access), recent->setting_number, weight};
    recent->owners[index] = (struct pending_traffic){key, recent->setting.series, 0};
}

void recent_traffic_flush(struct recent_traffic *recent, struct series_list *series) {
    for (size_t i = 0; recent->entries && i < ENTRY_COUNT; i++)
        evict(recent, i, series);
    store_evicted(recent, series);
    recent_traffic_deinit(recent);
}

void recent_traffic_deinit(struct recent_traffic *recent) {
    free(recent->entries);
    free(recent->owners);
    vector_deinit(&recent->evicted);
    *recent = (struct recent_traffic){0};
}
