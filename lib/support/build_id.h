// The identity that a linker gives one build of a binary.
#pragma once

#include "support/text/text.h"

// Recordings hold at most 20 bytes, so a longer ID is cut to that.
enum { BUILD_ID_MOST_BYTES = 20 };

struct build_id {
    uint8_t bytes[BUILD_ID_MOST_BYTES]; // zero beyond `size`
    uint8_t size;                       // 0 when there is none
};

struct build_id_hex {
    char string[2 * BUILD_ID_MOST_BYTES + 1];
};

struct build_id build_id_from(const void *bytes, size_t size);

// Has size 0 unless all of `hex` is hex digits.
struct build_id build_id_parse(struct text hex);

struct build_id_hex build_id_format(const struct build_id *id);

// Sizes are not compared: old versions of perf pad every ID to 20 bytes with zeros.
static inline bool build_id_equal(const struct build_id *a, const struct build_id *b) {
    return memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}
