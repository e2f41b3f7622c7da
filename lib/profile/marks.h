// What the plugin leaves in a binary, so that `hearth show` can tell how much of a profile the build
// used, even without debug information.
//
// The section is not loaded at run time. It has a string for each function that the compiler met and
// the profile has samples of: its GUID in hex, a space, and a hex digit for every four lines from
// its first, with a bit for each line that has code. One more string names the profile.
#pragma once

#include "support/containers/buffer.h"

#include <inttypes.h>

#define MARKS_SECTION ".hearth.profiled"
#define STAMP_FORMAT "profile:%016" PRIx64

// LLVM's line offsets have 16 bits. High ones are lines above the function, mostly its line 0.
enum { FIRST_NEGATIVE_OFFSET = 0x8000 };

DEFINE_VECTOR(line_set, uint8_t); // four lines in each

void line_set_add(struct line_set *lines, uint32_t offset);

static inline bool line_set_has(const struct line_set *lines, uint32_t offset) {
    return offset / 4 < lines->count && lines->items[offset / 4] >> offset % 4 & 1;
}

void mark_encode(struct buffer *out, uint64_t guid, const struct line_set *lines);

// Replaces the contents of `lines`. False if `mark` is not one.
bool mark_decode(struct text mark, uint64_t *guid, struct line_set *lines);
