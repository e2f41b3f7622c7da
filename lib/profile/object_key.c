#include "profile/object_key.h"

#include "support/hash.h"

#include <inttypes.h>

static struct text cut_at(struct text text, const char *marker) {
    const char *found = text.size ? memmem(text.data, text.size, marker, strlen(marker)) : NULL;
    return found && found != text.data ? (struct text){text.data, found - text.data} : text;
}

struct text symbol_undecorated(struct text symbol) {
    return cut_at(cut_at(cut_at(symbol, "@"), ".llvm."), ".lto_priv.");
}

struct text symbol_stem(struct text symbol) {
    struct text stem = symbol_undecorated(symbol);
    for (size_t i = stem.size; i-- > 1;) {
        if (stem.data[i] == '.' && i + 1 < stem.size)
            stem.size = i;
        else if (stem.data[i] < '0' || stem.data[i] > '9')
            break;
    }
    return stem;
}

uint64_t literal_hash(struct text bytes) {
    return hash_md5(bytes.data, bytes.size - (bytes.size && !bytes.data[bytes.size - 1]));
}

struct text object_key_of_symbol(struct buffer *key, const char *unit, struct text symbol) {
    key->count = 0;
    if (unit) {
        buffer_put_string(key, unit);
        buffer_put_u8(key, ':');
    }
    buffer_put(key, symbol.data, symbol.size);
    return buffer_text(key);
}

struct text object_key_of_literal(struct buffer *key, struct text bytes) {
    key->count = 0;
    buffer_printf(key, "<literal %016" PRIx64 ">", literal_hash(bytes));
    return buffer_text(key);
}

struct text object_key_of_section(struct buffer *key, const char *section) {
    key->count = 0;
    buffer_printf(key, "<%s>", *section ? section : "no section");
    return buffer_text(key);
}

bool object_key_to_literal_hash(const char *key, uint64_t *hash) {
    struct text rest = text_from(key);
    return text_take_prefix(&rest, "<literal ") && text_take_hex(&rest, hash) && text_is(rest, ">");
}
