#include "support/text/text.h"

static struct text text_skip_blanks(struct text text) {
    size_t count = 0;
    while (count < text.size && char_is_blank(text.data[count]))
        count++;
    return text_skip(text, count);
}

struct text text_trim(struct text text) {
    text = text_skip_blanks(text);
    while (text.size && char_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

struct text text_skip_bom(struct text text) {
    text_take_prefix(&text, "\xef\xbb\xbf");
    return text;
}

bool text_take_through(struct text *rest, const char *marker) {
    const char *found = rest->size ? memmem(rest->data, rest->size, marker, strlen(marker)) : NULL;
    if (found)
        *rest = text_skip(*rest, found - rest->data + strlen(marker));
    return found;
}

bool text_take_line(struct text *rest, struct text *line) {
    if (!rest->size)
        return false;
    const char *newline = memchr(rest->data, '\n', rest->size);
    *line = (struct text){rest->data, newline ? (size_t)(newline - rest->data) : rest->size};
    *rest = text_skip(*rest, line->size + 1);
    if (line->size && line->data[line->size - 1] == '\r')
        line->size--;
    return true;
}

bool text_take_word(struct text *rest, struct text *word) {
    *rest = text_skip_blanks(*rest);
    *word = (struct text){rest->data, 0};
    while (word->size < rest->size && !char_is_blank(rest->data[word->size]))
        word->size++;
    *rest = text_skip(*rest, word->size);
    return word->size;
}

static unsigned digit_value(char c) {
    // One more than the value. A table, since the processor cannot predict digit or letter.
    static const uint8_t values[UINT8_MAX + 1] = {['0'] = 1,  2,  3,          4,  5,  6,  7,  8,
                                                  9,          10, ['A'] = 11, 12, 13, 14, 15, 16,
                                                  ['a'] = 11, 12, 13,         14, 15, 16};
    return values[(uint8_t)c] - 1U;
}

static inline bool text_take_digits(struct text *rest, unsigned base, uint64_t *value) {
    uint64_t number = 0;
    size_t count = 0;
    for (; count < rest->size && digit_value(rest->data[count]) < base; count++)
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit_value(rest->data[count]), &number))
            return false;
    if (count)
        *value = number;
    *rest = text_skip(*rest, count);
    return count;
}

bool text_take_decimal(struct text *rest, uint64_t *value) {
    return text_take_digits(rest, 10, value);
}

bool text_take_hex(struct text *rest, uint64_t *value) {
    struct text digits = *rest;
    text_take_prefix(&digits, "0x");
    if (!text_take_digits(&digits, 16, value))
        return false;
    *rest = digits;
    return true;
}

bool text_to_decimal(struct text text, uint64_t *value) {
    uint64_t start;
    if (!text_take_decimal(&text, &start) || text.size)
        return false;
    *value = start;
    return true;
}

bool text_to_hex(struct text text, uint64_t *value) {
    uint64_t start;
    if (!text_take_hex(&text, &start) || text.size)
        return false;
    *value = start;
    return true;
}
