#include "support/containers/buffer.h"

#include <stdio.h>

static char *buffer_extend(struct buffer *buffer, size_t size) {
    VECTOR_RESERVE(buffer, buffer->count + size + 1);
    buffer->count += size;
    return buffer->items + buffer->count - size;
}

void buffer_put(struct buffer *buffer, const void *bytes, size_t size) {
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

void buffer_put_zeros(struct buffer *buffer, size_t count) {
    memset(buffer_extend(buffer, count), 0, count);
}

void buffer_put_string(struct buffer *buffer, const char *string) {
    buffer_put(buffer, string, strlen(string));
}

void buffer_put_u8(struct buffer *buffer, uint8_t value) {
    buffer_put(buffer, &value, sizeof(value));
}

void buffer_put_u16(struct buffer *buffer, uint16_t value) {
    buffer_put(buffer, &value, sizeof(value));
}

void buffer_put_u32(struct buffer *buffer, uint32_t value) {
    buffer_put(buffer, &value, sizeof(value));
}

void buffer_put_u64(struct buffer *buffer, uint64_t value) {
    buffer_put(buffer, &value, sizeof(value));
}

void buffer_put_uleb(struct buffer *buffer, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        buffer_put_u8(buffer, (uint8_t)(value | 0x80));
    buffer_put_u8(buffer, (uint8_t)value);
}

void buffer_put_sleb(struct buffer *buffer, int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        buffer_put_u8(buffer, (uint8_t)(value | 0x80));
    buffer_put_u8(buffer, value & 0x7f);
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    char usual[256];
    va_list arguments;
    va_start(arguments, format);
    size_t length = vsnprintf(usual, sizeof(usual), format, arguments);
    va_end(arguments);
    if (length < sizeof(usual)) {
        buffer_put(buffer, usual, length);
        return;
    }
    va_start(arguments, format);
    SCOPED(freep) char *long_text = xvasprintf(format, arguments);
    va_end(arguments);
    buffer_put(buffer, long_text, length);
}

const char *buffer_string(struct buffer *buffer) {
    *buffer_extend(buffer, 0) = '\0';
    return buffer->items;
}
