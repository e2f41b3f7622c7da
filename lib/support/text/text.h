// A borrowed run of characters, not ended by a NUL, and the scanning that text readers share.
#pragma once

#include "support/base.h"

#include <string.h>

struct text {
    const char *data;
    size_t size;
};

// The arguments that "%.*s" wants.
#define TEXT_ARGS(text) (int)(text).size, (text).data

static inline struct text text_from(const char *string) {
    return (struct text){string, strlen(string)};
}

static inline bool text_equal(struct text a, struct text b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool text_is(struct text text, const char *string) {
    return text_equal(text, text_from(string));
}

// What follows the first `count` characters.
static inline struct text text_skip(struct text text, size_t count) {
    count = min_u64(count, text.size);
    return count ? (struct text){text.data + count, text.size - count} : text;
}

static inline bool text_starts_with(struct text text, const char *prefix) {
    return strlen(prefix) <= text.size && text_is((struct text){text.data, strlen(prefix)}, prefix);
}

static inline bool text_ends_with(struct text text, const char *suffix) {
    return strlen(suffix) <= text.size &&
           text_is(text_skip(text, text.size - strlen(suffix)), suffix);
}

static inline bool char_is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

// Drops blanks, carriage returns included, from both ends.
struct text text_trim(struct text text);

// Drops a UTF-8 byte order mark from the front.
struct text text_skip_bom(struct text text);

// Each of these consumes what it finds from the front of `rest`, or returns false.
static inline bool text_take_prefix(struct text *rest, const char *prefix) {
    if (!text_starts_with(*rest, prefix))
        return false;
    *rest = text_skip(*rest, strlen(prefix));
    return true;
}

bool text_take_through(struct text *rest, const char *marker);
bool text_take_line(struct text *rest, struct text *line); // without its LF or CRLF
bool text_take_word(struct text *rest, struct text *word);
bool text_take_decimal(struct text *rest, uint64_t *value);
bool text_take_hex(struct text *rest, uint64_t *value); // with or without 0x

// As above, for a number that must be the whole of `text`.
bool text_to_decimal(struct text text, uint64_t *value);
bool text_to_hex(struct text text, uint64_t *value);

// The ending of a regular plural: "" for one, otherwise "s".
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
