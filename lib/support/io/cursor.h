// The one way that input bytes are read. A read past the end yields zero and sets `overrun`, which
// stays set with `pos` at the fault: read a whole record, then check once.
#pragma once

#include "support/text/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Hearth runs on little-endian hosts");

struct cursor {
    const uint8_t *data;
    size_t pos, size; // pos <= size
    bool big_endian;
    bool overrun;
};

static inline struct cursor cursor_over(const void *data, size_t size) {
    return (struct cursor){.data = data ? data : "", .size = size};
}

static inline size_t cursor_left(const struct cursor *c) {
    return c->overrun ? 0 : c->size - c->pos;
}

// Whether `count` items of at least `item_size` bytes can follow. Ask before looping or allocating.
static inline bool cursor_expect(struct cursor *c, uint64_t count, size_t item_size) {
    c->overrun |= saturating_multiply(count, item_size) > c->size - c->pos;
    return !c->overrun;
}

// Steps over `size` bytes and returns their start, or null.
static inline const uint8_t *cursor_skip(struct cursor *c, uint64_t size) {
    if (!cursor_expect(c, size, 1))
        return NULL;
    c->pos += size;
    return c->data + c->pos - size;
}

// Steps over `size` bytes and returns a cursor confined to them.
static inline struct cursor cursor_slice(struct cursor *c, uint64_t size) {
    const uint8_t *start = cursor_skip(c, size);
    struct cursor slice = cursor_over(start, start ? size : 0);
    slice.big_endian = c->big_endian;
    slice.overrun = !start;
    return slice;
}

static inline uint64_t cursor_number(struct cursor *c, size_t size) {
    uint64_t value = 0;
    const uint8_t *bytes = cursor_skip(c, size);
    if (bytes)
        memcpy(&value, bytes, size);
    return c->big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

static inline uint8_t cursor_u8(struct cursor *c) {
    return (uint8_t)cursor_number(c, sizeof(uint8_t));
}

static inline uint16_t cursor_u16(struct cursor *c) {
    return (uint16_t)cursor_number(c, sizeof(uint16_t));
}

static inline uint32_t cursor_u32(struct cursor *c) {
    return (uint32_t)cursor_number(c, sizeof(uint32_t));
}

static inline uint64_t cursor_u64(struct cursor *c) {
    return cursor_number(c, sizeof(uint64_t));
}

// Reads LEB128 groups, and gives the number of bits that they held.
static inline uint64_t cursor_leb(struct cursor *c, unsigned *bits) {
    uint64_t value = 0;
    for (*bits = 7; *bits <= 70 && cursor_left(c); *bits += 7) {
        uint8_t byte = c->data[c->pos++];
        value |= (uint64_t)(byte & 0x7f) << (*bits - 7);
        if (byte < 0x80)
            return value;
    }
    c->overrun = true;
    return 0;
}

static inline uint64_t cursor_uleb(struct cursor *c) {
    unsigned bits;
    return cursor_leb(c, &bits);
}

static inline int64_t cursor_sleb(struct cursor *c) {
    unsigned bits;
    uint64_t value = cursor_leb(c, &bits);
    if (bits < 64 && value >> (bits - 1))
        value |= UINT64_MAX << bits;
    return (int64_t)value;
}

// A string that a NUL ends. The NUL is consumed but not part of the result.
static inline struct text cursor_string(struct cursor *c) {
    const char *start = (const char *)c->data + c->pos;
    size_t length = strnlen(start, cursor_left(c));
    return cursor_skip(c, length + 1) ? (struct text){start, length} : text_from("");
}
