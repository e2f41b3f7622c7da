// The binary keeps what it has decoded, so asking early on several threads leaves the stages that
// follow, which run on one, only look-ups. Each worker takes whole units, which share a lock.
#include "execution/prefetch.h"

#include "binary/functions.h"
#include "support/workers.h"

struct wanted {
    size_t unit;
    uint64_t address;
};

struct prefetch {
    struct binary *binary;
    VECTOR(struct wanted) wanted; // by unit
    VECTOR(size_t) starts;        // of each unit's share, and then the end
};

static int wanted_compare(const void *left, const void *right) {
    const struct wanted *a = left, *b = right;
    return a->unit != b->unit ? COMPARE(a->unit, b->unit) : COMPARE(a->address, b->address);
}

static void prefetch_unit(void *context, unsigned worker, size_t index) {
    (void)worker;
    const struct prefetch *prefetch = context;
    for (size_t i = prefetch->starts.items[index]; i < prefetch->starts.items[index + 1]; i++) {
        binary_instructions_around(prefetch->binary, prefetch->wanted.items[i].address);
        binary_place_at(prefetch->binary, prefetch->wanted.items[i].address);
    }
}

void prefetch_code(struct binary *binary, const struct counts *counts, unsigned threads) {
    // Few functions are shorter, and one that is missed is merely read later.
    enum { GRAIN = 64 };
    struct prefetch prefetch = {.binary = binary};
    SCOPED(u64_map_deinit) struct u64_map seen = {0};
    MAP_FOR_EACH (entry, &counts->ranges) {
        uint64_t address = entry->key.first;
        if (!(*u64_map_slot(&seen, address / GRAIN))++)
            VECTOR_PUSH(&prefetch.wanted,
                        (struct wanted){binary_unit_number_at(binary, address), address});
    }
    VECTOR_SORT(&prefetch.wanted, wanted_compare);
    for (size_t i = 0; i < prefetch.wanted.count; i++)
        if (!i || prefetch.wanted.items[i].unit != prefetch.wanted.items[i - 1].unit)
            VECTOR_PUSH(&prefetch.starts, i);
    VECTOR_PUSH(&prefetch.starts, prefetch.wanted.count);
    workers_for_each(workers_count(threads), prefetch.starts.count - 1, prefetch_unit, &prefetch);
    vector_deinit(&prefetch.wanted);
    vector_deinit(&prefetch.starts);
}
