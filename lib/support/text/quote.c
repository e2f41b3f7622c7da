#include "support/text/quote.h"

#include <ctype.h>

char *quote_for_shell(const char *word) {
    bool is_plain = *word;
    for (const char *c = word; *c; c++)
        is_plain &= isalnum((unsigned char)*c) || strchr("%+,-./:=@_", *c);
    if (is_plain)
        return xstrdup(word);
    struct buffer quoted = {0};
    buffer_put_u8(&quoted, '\'');
    for (const char *c = word; *c; c++)
        buffer_put(&quoted, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
    buffer_put(&quoted, "'", 2);
    return quoted.items;
}

// The size of the character at `at`, or 0 if it is not valid.
static size_t decode_utf8(const unsigned char *at, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = *at;
    if (*at < 0x80)
        return 1;
    size_t size = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
    if (*at < 0xc0 || *at >= 0xf8)
        return 0;
    *code &= 0x7f >> size;
    for (size_t i = 1; i < size; i++) {
        if (at[i] >> 6 != 2)
            return 0;
        *code = *code << 6 | (at[i] & 0x3f);
    }
    bool is_surrogate = *code >> 11 == 0xd800 >> 11;
    return *code >= least[size] && *code <= 0x10ffff && !is_surrogate ? size : 0;
}

static char *replace_unfit(const char *text, bool controls_too) {
    struct buffer out = {0};
    while (*text) {
        uint32_t code;
        size_t size = decode_utf8((const unsigned char *)text, &code);
        if (!size || (controls_too && (code < ' ' || (code >= 0x7f && code < 0xa0))))
            buffer_put_string(&out, "\uFFFD");
        else
            buffer_put(&out, text, size);
        text += max_u64(size, 1);
    }
    buffer_put_u8(&out, 0);
    return out.items;
}

char *quote_as_utf8(const char *text) {
    return replace_unfit(text, false);
}

char *quote_for_terminal(const char *text) {
    return replace_unfit(text, true);
}

char *quote_for_typing(const char *word) {
    SCOPED(freep) char *shown = quote_for_terminal(word);
    if (strcmp(shown, word) == 0)
        return quote_for_shell(word);
    struct buffer quoted = {0};
    buffer_put_string(&quoted, "$'");
    for (const unsigned char *c = (const unsigned char *)word; *c; c++)
        buffer_printf(&quoted, isprint(*c) && !strchr("'\\", *c) ? "%c" : "\\%03o", *c);
    buffer_put(&quoted, "'", 2);
    return quoted.items;
}
