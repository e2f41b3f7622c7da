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
    struct u64_map seen, names;
    struct addresses pieces;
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

// A profile covers every piece of a function that has a sample.
static void want(struct prefetch *prefetch, uint64_t address) {
    enum { GRAIN = 16 }; // the usual alignment of a function; one that is missed is read later
    if ((*u64_map_slot(&prefetch->seen, address / GRAIN))++)
        return;
    const char *name = binary_function_name_at(prefetch->binary, address);
    if (name && !(*u64_map_slot(&prefetch->names, (uintptr_t)name))++)
        binary_likely_pieces(prefetch->binary, name, &prefetch->pieces);
}

void prefetch_code(struct binary *binary, const struct counts *counts, unsigned threads) {
    struct prefetch prefetch = {.binary = binary};
    MAP_FOR_EACH (range, &counts->ranges)
        want(&prefetch, range->key.first);
    MAP_FOR_EACH (branch, &counts->branches) {
        want(&prefetch, branch->key.from);
        want(&prefetch, branch->key.to);
    }
    VECTOR_FOR_EACH (start, &prefetch.pieces)
        VECTOR_PUSH(&prefetch.wanted,
                    (struct wanted){binary_unit_number_at(binary, *start), *start});
    VECTOR_SORT(&prefetch.wanted, wanted_compare);
    for (size_t i = 0; i < prefetch.wanted.count; i++)
        if (!i || prefetch.wanted.items[i].unit != prefetch.wanted.items[i - 1].unit)
            VECTOR_PUSH(&prefetch.starts, i);
    VECTOR_PUSH(&prefetch.starts, prefetch.wanted.count);
    workers_for_each(workers_count(threads), prefetch.starts.count - 1, prefetch_unit, &prefetch);
    u64_map_deinit(&prefetch.seen);
    u64_map_deinit(&prefetch.names);
    vector_deinit(&prefetch.pieces);
    vector_deinit(&prefetch.wanted);
    vector_deinit(&prefetch.starts);
}
