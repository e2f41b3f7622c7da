// Output bytes, gathered in memory. All zero is empty. Numbers are written little-endian.
#pragma once

#include "support/containers/vector.h"
#include "support/text/text.h"

DEFINE_VECTOR(buffer, char);

void buffer_put(struct buffer *buffer, const void *bytes, size_t size);
void buffer_put_zeros(struct buffer *buffer, size_t count);
void buffer_put_string(struct buffer *buffer, const char *string); // without its NUL
void buffer_put_u8(struct buffer *buffer, uint8_t value);
void buffer_put_u16(struct buffer *buffer, uint16_t value);
void buffer_put_u32(struct buffer *buffer, uint32_t value);
void buffer_put_u64(struct buffer *buffer, uint64_t value);
void buffer_put_uleb(struct buffer *buffer, uint64_t value);
void buffer_put_sleb(struct buffer *buffer, int64_t value);
PRINTF_LIKE(2) void buffer_printf(struct buffer *buffer, const char *format, ...);

// The contents with a NUL after them, valid until the next change.
const char *buffer_string(struct buffer *buffer);

static inline struct text buffer_text(const struct buffer *buffer) {
    return (struct text){buffer->items, buffer->count};
}

static inline void buffer_deinit(struct buffer *buffer) {
    vector_deinit(buffer);
}
