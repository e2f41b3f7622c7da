// Tables that tie a profile's code to its source and its callers, for people to read.
#pragma once

#include "profile/tables/table.h"

#define SOURCE_TABLES(X)                                                                           \
    X(sources, source_row)                                                                         \
    X(strays, stray_row) X(units, unit_row) X(frames, frame_row) X(costs, cost_row)

// Where a function is declared. A location's line counts from here.
struct source_row {
    struct name function;
    struct name file;
    uint32_t line;
};

// The line at `offset` from the function's first, or 0 for code that has no line. LLVM keeps 16
// bits of an offset, which may be negative.
static inline uint32_t source_line(const struct source_row *source, uint32_t offset) {
    int64_t line = (int64_t)source->line + (int16_t)offset;
    return line > 0 && (uint16_t)line ? line : 0;
}

// A line of a function that lies in another file than its declaration, as after an #include.
struct stray_row {
    struct name function;
    uint32_t offset;
    struct name file;
    uint32_t line;
};

// A file beside the one that was compiled, which `#line` may have made up. That one has its text.
struct unit_row {
    struct name file, unit;
};

// A node of the call tree, where the recording had call stacks.
struct frame_row {
    uint64_t id;     // frame_id(parent, function)
    uint64_t parent; // 0 at a root
    struct name function;
    uint64_t self;
};

// What a simulator counted on one line: instructions, cache misses and the like.
struct cost_row {
    struct name function;
    struct name file;
    uint32_t line;
    struct name event;
    uint64_t count;
};

static inline uint64_t frame_id(uint64_t parent, const char *function) {
    return hash_combine(parent, text_hash(text_from(function))) | 1;
}
