// The frame of LLVM's binary formats. Extbinary is a list of typed sections, and readers skip the
// types that they do not know, which is where Hearth's tables go. See docs/profile-format.md.
#pragma once

#include "support/containers/buffer.h"
#include "support/error.h"
#include "support/io/cursor.h"

#define MAGIC_EXTBINARY UINT64_C(0x5350524f46343204) // "SPROF42", then the format
#define MAGIC_BINARY UINT64_C(0x5350524f463432ff)
enum { LLVM_FORMAT_VERSION = 103 };

enum section_type {
    SECTION_SUMMARY = 1,
    SECTION_NAMES = 2,
    SECTION_SYMBOLS = 3,
    SECTION_OFFSETS = 4,
    SECTION_METADATA = 5,
    SECTION_CONTEXTS = 6,
    SECTION_FUNCTIONS = 32,
    SECTION_HEARTH_TABLE = 0x48525448,    // "HRTH"
    SECTION_HEARTH_PLAN = 0x48525450,     // "HRTP"
    SECTION_HEARTH_CHECKSUM = 0x48525443, // "HRTC": of LLVM's sections
};

// The low half of the flags is common to all sections, and each type has its own high half.
#define SECTION_COMPRESSED UINT64_C(1)
#define SECTION_FLAG(bit) (UINT64_C(1) << (32 + (bit)))
#define SUMMARY_PARTIAL SECTION_FLAG(0)
#define SUMMARY_FULL_CONTEXTS SECTION_FLAG(1)
#define SUMMARY_FLOW_SENSITIVE SECTION_FLAG(2)
#define SUMMARY_PREINLINED SECTION_FLAG(4)
#define SUMMARY_VTABLES SECTION_FLAG(5)
#define NAMES_MD5 SECTION_FLAG(0)
#define NAMES_FIXED_WIDTH SECTION_FLAG(1)
#define NAMES_UNIQUE_SUFFIXES SECTION_FLAG(2)
#define OFFSETS_BY_CONTEXT SECTION_FLAG(0)
#define METADATA_CHECKSUMS SECTION_FLAG(0)
#define METADATA_ATTRIBUTES SECTION_FLAG(1)

struct new_section {
    enum section_type type;
    uint64_t flags;
    struct buffer bytes;
};

DEFINE_VECTOR(new_sections, struct new_section);
void new_sections_deinit(struct new_sections *sections);

// Writes the list and then the sections, which a reader takes in this order. An empty checksum
// section is filled in, from those before it.
MUST_USE struct error *sections_encode(struct new_sections *sections, bool compress,
                                       struct buffer *out);

struct stored_section {
    uint64_t type, flags;
    struct cursor bytes;
};

DEFINE_VECTOR(stored_sections, struct stored_section);

// Reads the list at the position of `file`, a cursor over the whole file.
MUST_USE struct error *sections_decode(struct cursor *file, struct stored_sections *sections);

// LLVM trusts its sections, so damage there can crash the compiler. Call this before unpacking.
bool sections_match_checksum(const struct stored_sections *sections);

// Points `section->bytes` at the plain contents, which go into `storage` if they were compressed.
MUST_USE struct error *section_unpack(struct stored_section *section, struct buffer *storage);

// The error for a file whose bytes make no sense.
MUST_USE struct error *error_damaged(const char *part);
