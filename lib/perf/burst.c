#include "perf/burst.h"

enum { BURST_MAGIC = 0x48545248 /* "HRTH" */, BURST_VERSION = 1, ACCESS_BYTES = 20 };

void burst_encode(struct buffer *out, const struct sample *sample) {
    size_t count = sample->access_count;
    buffer_put_u32(out, BURST_MAGIC);
    buffer_put_u32(out, BURST_VERSION);
    buffer_put_u32(out, (uint32_t)count);
    _Static_assert(offsetof(struct access, region) == ACCESS_BYTES - 1, "not laid out as the file");
    VECTOR_RESERVE(out, out->count + count * ACCESS_BYTES);
    for (size_t i = 0; i < count; i++, out->count += ACCESS_BYTES)
        memcpy(out->items + out->count, &sample->accesses[i], ACCESS_BYTES);
    if (sample->tick.user_time)
        buffer_put(out, &sample->tick, sizeof(sample->tick));
}

enum burst_status burst_decode(struct cursor raw, struct access_list *accesses, struct tick *tick) {
    accesses->count = 0;
    if (cursor_u32(&raw) != BURST_MAGIC)
        return BURST_FOREIGN;
    if (cursor_u32(&raw) > BURST_VERSION)
        return BURST_TOO_NEW;
    uint32_t count = cursor_u32(&raw);
    if (!cursor_expect(&raw, count, ACCESS_BYTES))
        return BURST_DAMAGED;
    VECTOR_RESERVE(accesses, count);
    const uint8_t *stored = cursor_skip(&raw, (uint64_t)count * ACCESS_BYTES);
    for (uint32_t i = 0; i < count; i++, stored += ACCESS_BYTES) {
        memcpy(&accesses->items[i], stored, ACCESS_BYTES);
        accesses->items[i].source = accesses->items[i].latency = 0;
    }
    accesses->count = count;
    if (cursor_left(&raw) >= sizeof(*tick))
        memcpy(tick, cursor_skip(&raw, sizeof(*tick)), sizeof(*tick));
    return BURST_OK;
}
