#include "profile/marks.h"

#include <inttypes.h>

void line_set_add(struct line_set *lines, uint32_t offset) {
    if (offset >= FIRST_NEGATIVE_OFFSET)
        return;
    while (lines->count <= offset / 4)
        VECTOR_PUSH(lines, 0);
    lines->items[offset / 4] |= 1 << offset % 4;
}

void mark_encode(struct buffer *out, uint64_t guid, const struct line_set *lines) {
    buffer_printf(out, "%" PRIx64 " ", guid);
    VECTOR_FOR_EACH (digit, lines)
        buffer_put_u8(out, "0123456789abcdef"[*digit]);
}

bool mark_decode(struct text mark, uint64_t *guid, struct line_set *lines) {
    lines->count = 0;
    if (!text_take_hex(&mark, guid) || !text_take_prefix(&mark, " "))
        return false;
    for (uint64_t digit; lines->count < mark.size;) {
        if (!text_to_hex((struct text){mark.data + lines->count, 1}, &digit))
            return false;
        VECTOR_PUSH(lines, (uint8_t)digit);
    }
    return true;
}
