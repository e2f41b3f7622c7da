#include "perf/data/deferred.h"

#include <assert.h>

// Two generations are kept, so the parts of a callchain may lie at least this far apart.
enum { GENERATION_BYTES = 32 << 20 };

struct extent {
    uint32_t offset, size;
};

struct waiting_sample {
    struct sample_ref ref; // in its generation's bytes
    uint32_t size;         // 0 once it is ready
    uint32_t previous;     // with the same cookie, counted from 1
};

struct cookie_state {
    uint32_t last_waiting; // counted from 1
    bool has_callchain;
    struct extent frames;
    uint32_t ready_offset; // of a copy of the frames, which all samples of `delivery` share
    uint64_t delivery;
};

DEFINE_MAP(cookie_states, uint64_t, struct cookie_state, hash_u64, u64_equal);

struct generation {
    struct buffer bytes;
    VECTOR(struct waiting_sample) samples;
    struct cookie_states cookies;
};

// In `ready` and in a chunk, each sample is followed by a link to its frames, which precede it.
struct link {
    uint32_t distance, size;
};

struct deferred_callchains {
    struct generation young, old;
    struct buffer ready;
    VECTOR(struct sample_ref) ready_samples;
    uint64_t delivery; // the next, counted from 1
};

struct deferred_callchains *deferred_new(void) {
    struct deferred_callchains *deferred = xcalloc(1, sizeof(*deferred));
    deferred->delivery = 1;
    return deferred;
}

static void generation_deinit(struct generation *generation) {
    buffer_deinit(&generation->bytes);
    vector_deinit(&generation->samples);
    cookie_states_deinit(&generation->cookies);
}

void deferred_free(struct deferred_callchains *deferred) {
    if (!deferred)
        return;
    generation_deinit(&deferred->young);
    generation_deinit(&deferred->old);
    buffer_deinit(&deferred->ready);
    vector_deinit(&deferred->ready_samples);
    free(deferred);
}

// Returns where the frames are among the ready bytes.
static struct extent ready_frames(struct deferred_callchains *deferred,
                                  const struct generation *generation, struct cookie_state *state) {
    if (state->delivery != deferred->delivery) {
        state->delivery = deferred->delivery;
        state->ready_offset = deferred->ready.count;
        buffer_put(&deferred->ready, generation->bytes.items + state->frames.offset,
                   state->frames.size);
    }
    return (struct extent){state->ready_offset, state->frames.size};
}

static void ready_sample(struct deferred_callchains *deferred, struct text record,
                         struct sample_ref ref, struct extent frames) {
    ref.offset = deferred->ready.count;
    VECTOR_PUSH(&deferred->ready_samples, ref);
    buffer_put(&deferred->ready, record.data, record.size);
    struct link link = {deferred->ready.count - frames.offset, frames.size};
    buffer_put(&deferred->ready, &link, sizeof(link));
}

static void stop_waiting(struct deferred_callchains *deferred, const struct generation *generation,
                         struct waiting_sample *sample, struct extent frames) {
    struct text record = {generation->bytes.items + sample->ref.offset, sample->size};
    ready_sample(deferred, record, sample->ref, frames);
    sample->size = 0;
}

// The old generation's samples go without their user frames.
static void start_generation(struct deferred_callchains *deferred) {
    VECTOR_FOR_EACH (sample, &deferred->old.samples)
        if (sample->size)
            stop_waiting(deferred, &deferred->old, sample, (struct extent){0});
    generation_deinit(&deferred->old);
    deferred->old = deferred->young;
    deferred->young = (struct generation){0};
}

// Returns the offset of the copy, in the young generation.
static uint32_t remember(struct deferred_callchains *deferred, struct text bytes) {
    if (deferred->young.bytes.count >= GENERATION_BYTES)
        start_generation(deferred);
    buffer_put(&deferred->young.bytes, bytes.data, bytes.size);
    return deferred->young.bytes.count - bytes.size;
}

void deferred_add_sample(struct deferred_callchains *deferred, uint64_t cookie, struct text record,
                         struct sample_ref ref) {
    struct generation *generations[] = {&deferred->young, &deferred->old};
    for (size_t i = 0; i < ARRAY_COUNT(generations); i++) {
        struct cookie_state *state = cookie_states_find(&generations[i]->cookies, cookie);
        if (state && state->has_callchain) {
            ready_sample(deferred, record, ref, ready_frames(deferred, generations[i], state));
            return;
        }
    }
    ref.offset = remember(deferred, record);
    struct cookie_state *state = cookie_states_slot(&deferred->young.cookies, cookie);
    VECTOR_PUSH(&deferred->young.samples,
                (struct waiting_sample){ref, record.size, state->last_waiting});
    state->last_waiting = deferred->young.samples.count;
}

static void join_waiting(struct deferred_callchains *deferred, struct generation *generation,
                         uint64_t cookie, struct cookie_state *callchain) {
    struct cookie_state *state = cookie_states_find(&generation->cookies, cookie);
    while (state && state->last_waiting) {
        struct waiting_sample *sample = &generation->samples.items[state->last_waiting - 1];
        stop_waiting(deferred, generation, sample,
                     ready_frames(deferred, &deferred->young, callchain));
        state->last_waiting = sample->previous;
    }
}

void deferred_add_callchain(struct deferred_callchains *deferred, struct cursor body) {
    const char *start = (const char *)body.data + body.pos;
    uint64_t cookie = cursor_u64(&body);
    uint64_t size = saturating_multiply(cursor_u64(&body), sizeof(uint64_t));
    const char *frames = (const char *)cursor_skip(&body, size);
    if (body.overrun)
        return;
    // With its cookie and length, so that even an empty callchain ages the generation.
    size_t head = frames - start;
    uint32_t offset = remember(deferred, (struct text){start, head + size}) + head;
    struct cookie_state *state = cookie_states_slot(&deferred->young.cookies, cookie);
    *state = (struct cookie_state){
        .last_waiting = state->last_waiting, .has_callchain = true, .frames = {offset, size}};
    join_waiting(deferred, &deferred->old, cookie, state);
    join_waiting(deferred, &deferred->young, cookie, state);
}

void deferred_deliver(struct deferred_callchains *deferred, struct chunk *chunk, bool is_last) {
    if (is_last) {
        start_generation(deferred);
        start_generation(deferred);
    }
    VECTOR_FOR_EACH (ref, &deferred->ready_samples) {
        ref->offset += chunk->bytes.count;
        chunk_add_sample(chunk, *ref);
    }
    buffer_put(&chunk->bytes, deferred->ready.items, deferred->ready.count);
    deferred->ready.count = deferred->ready_samples.count = 0;
    deferred->delivery++;
}

struct text deferred_frames(const struct chunk *chunk, size_t end) {
    struct link link;
    assert(end + sizeof(link) <= chunk->bytes.count);
    memcpy(&link, chunk->bytes.items + end, sizeof(link));
    assert(link.size <= link.distance && link.distance <= end);
    return (struct text){chunk->bytes.items + end - link.distance, link.size};
}
