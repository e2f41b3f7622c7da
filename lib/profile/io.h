// Profiles in files: LLVM's text, binary and extbinary formats, and GCC's. Only the last two hold
// Hearth's tables.
#pragma once

#include "profile/profile.h"
#include "support/containers/buffer.h"
#include "support/error.h"

enum profile_format {
    PROFILE_EXTBINARY,
    PROFILE_TEXT,
    PROFILE_GCOV2,
    PROFILE_GCOV3,
    PROFILE_BINARY
};

static inline bool profile_format_is_gcov(enum profile_format format) {
    return format == PROFILE_GCOV2 || format == PROFILE_GCOV3;
}

// As options name them, in that order.
#define PROFILE_FORMAT_NAMES "extbinary|text|gcov|gcov3"

// All zero writes what `hearth convert` does.
struct write_options {
    enum profile_format format;
    bool md5_names;
    bool compress;
    bool llvm_vtables; // LLVM's own binary encoding, which clangs before 22 cannot read
    bool omit_tables;
    struct text plan; // the contents of one more section; see layout/store.h
};

// The same profile always gives the same bytes, whatever order it was built in.
MUST_USE struct error *profile_encode(const struct profile *profile,
                                      const struct write_options *options, struct buffer *out);

// Replaces `path` atomically.
MUST_USE struct error *profile_write(const struct profile *profile,
                                     const struct write_options *options, const char *path);

// These fill an empty profile from any of the formats, told apart by content.
MUST_USE struct error *profile_decode(struct profile *profile, struct text bytes);
MUST_USE struct error *profile_read(struct profile *profile, const char *path);

// Which parts profile_read_tables reads: TABLE_BIT(objects) | TABLE_BIT(pairs), say.
#define TABLE_BIT(table) ((uint64_t)1 << TABLE_##table)
#define VTABLES_BIT ((uint64_t)1 << TABLE_ID_COUNT)

// Fills an empty profile with the `wanted` tables alone, and never decodes a function's samples.
// VTABLES_BIT adds a root that holds only vtable sites for each function that has some, summed over
// all the places where it was inlined. A file that LLVM wrote is read as having no tables.
MUST_USE struct error *profile_read_tables(struct profile *profile, const char *path,
                                           uint64_t wanted);

// The same, for a file that is already in memory.
MUST_USE struct error *profile_decode_parts(struct profile *profile, struct text bytes,
                                            uint64_t wanted);
