#include "support/build_id.h"

#include <stdio.h>

struct build_id build_id_from(const void *bytes, size_t size) {
    static const struct build_id none;
    struct build_id id = {.size = (uint8_t)min_u64(size, BUILD_ID_MOST_BYTES)};
    if (size)
        memcpy(id.bytes, bytes, id.size);
    return build_id_equal(&id, &none) ? none : id;
}

struct build_id build_id_parse(struct text hex) {
    uint8_t bytes[BUILD_ID_MOST_BYTES];
    size_t size = min_u64(hex.size / 2, sizeof(bytes));
    for (size_t i = 0; i < size; i++) {
        uint64_t byte;
        if (!text_to_hex((struct text){hex.data + 2 * i, 2}, &byte))
            return (struct build_id){0};
        bytes[i] = (uint8_t)byte;
    }
    return build_id_from(bytes, size);
}

struct build_id_hex build_id_format(const struct build_id *id) {
    struct build_id_hex hex = {0};
    for (size_t i = 0; i < id->size; i++)
        snprintf(hex.string + 2 * i, 3, "%02x", id->bytes[i]);
    return hex;
}
