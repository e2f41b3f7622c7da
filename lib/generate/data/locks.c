// A library's lock is known by the name of the function that is called, so its section may reach
// beyond either end of the trace. The recording has no values, so a lock of the program's own is
// known only by its use: a locked exchange takes it, and another instruction then writes it.
#include "generate/data/locks.h"

#include "binary/machine/ordering.h"

enum lock_call { CALL_OTHER, CALL_LOCK, CALL_READ_LOCK, CALL_UNLOCK };

struct lock_state {
    size_t since; // the access after the one that last took or released it
    bool is_held, is_own, is_shared;
};

DEFINE_MAP(lock_states, uint64_t, struct lock_state, hash_u64, u64_equal);

struct finder {
    struct binary *binary;
    struct traced_accesses accesses;
    struct lock_states locks;
    struct critical_sections sections;
};

static enum lock_call lock_call_named(const char *function) {
    static const struct {
        const char *start, *end;
        enum lock_call call;
    } names[] = {{"", "_unlock", CALL_UNLOCK},           {"omp_unset_", "", CALL_UNLOCK},
                 {"", "rdlock", CALL_READ_LOCK},         {"", "_reader_lock", CALL_READ_LOCK},
                 {"", "_read_lock", CALL_READ_LOCK},     {"", "_lock", CALL_LOCK},
                 {"pthread_mutex_", "lock", CALL_LOCK},  {"pthread_rwlock_", "lock", CALL_LOCK},
                 {"pthread_spin_", "lock", CALL_LOCK},   {"mtx_", "lock", CALL_LOCK},
                 {"GOMP_critical_", "start", CALL_LOCK}, {"GOMP_critical_", "end", CALL_UNLOCK},
                 {"__kmpc_critical", "", CALL_LOCK},     {"__kmpc_end_critical", "", CALL_UNLOCK}};
    struct text name = text_from(function);
    for (size_t i = 0; name.size && i < ARRAY_COUNT(names); i++)
        if (text_starts_with(name, names[i].start) && text_ends_with(name, names[i].end))
            return names[i].call;
    return CALL_OTHER;
}

// The lowest word that the library changes atomically, or else the first that it writes; or 0.
static uint64_t lock_of_call(struct traced_accesses accesses, size_t call) {
    uint64_t atomic = UINT64_MAX, written = 0;
    for (size_t i = call + 1; i < accesses.count && !accesses.items[i].is_own; i++) {
        const struct traced_access *access = &accesses.items[i];
        if (access->kind & ACCESS_ATOMIC)
            atomic = min_u64(atomic, access->address);
        if (!written && access->kind & ACCESS_WRITE && access->region != REGION_STACK)
            written = access->address;
    }
    return atomic == UINT64_MAX ? written : atomic;
}

static void release(struct finder *finder, uint64_t lock, size_t at) {
    struct lock_state *state = lock_states_slot(&finder->locks, lock);
    if (state->is_held || !state->since)
        VECTOR_PUSH(&finder->sections,
                    (struct critical_section){state->since, at, lock, state->is_shared});
    *state = (struct lock_state){.since = at + 1};
}

static void note_call(struct finder *finder, enum lock_call call, size_t at) {
    uint64_t lock = lock_of_call(finder->accesses, at);
    if (lock && call == CALL_UNLOCK)
        release(finder, lock, at);
    else if (lock)
        *lock_states_slot(&finder->locks, lock) =
            (struct lock_state){at + 1, .is_held = true, .is_shared = call == CALL_READ_LOCK};
}

// Rust's mutex is released by a plain exchange, which is also how a spin lock is taken. Only what
// comes next tells that a trace began with such a release.
static void note_own_write(struct finder *finder, size_t at) {
    const struct traced_access *access = &finder->accesses.items[at];
    const struct lock_state *state = lock_states_find(&finder->locks, access->address);
    enum exchange exchange = access->kind & ACCESS_ATOMIC
                                 ? binary_exchange_at(finder->binary, access->ip)
                                 : EXCHANGE_NONE;
    uint64_t taker = state && state->is_own ? finder->accesses.items[state->since - 1].ip : 0;
    if (taker && taker != access->ip &&
        (exchange != EXCHANGE_IF_FREE || binary_exchange_at(finder->binary, taker) == exchange))
        release(finder, access->address, at);
    else if (exchange)
        *lock_states_slot(&finder->locks, access->address) =
            (struct lock_state){at + 1, .is_held = true, .is_own = true};
}

struct critical_sections critical_sections_of(struct binary *binary, const struct imports *imports,
                                              struct traced_accesses accesses) {
    struct finder finder = {.binary = binary, .accesses = accesses};
    for (size_t i = 0; i < accesses.count; i++) {
        const struct traced_access *access = &accesses.items[i];
        enum lock_call call = access->is_own && access->is_static
                                  ? lock_call_named(imports_name(imports, access->address))
                                  : CALL_OTHER;
        if (call)
            note_call(&finder, call, i);
        else if (access->is_own && access->kind & ACCESS_WRITE)
            note_own_write(&finder, i);
    }
    MAP_FOR_EACH (lock, &finder.locks)
        if (lock->value.is_held && !lock->value.is_own)
            VECTOR_PUSH(&finder.sections,
                        (struct critical_section){lock->value.since, accesses.count, lock->key,
                                                  lock->value.is_shared});
    lock_states_deinit(&finder.locks);
    return finder.sections;
}
