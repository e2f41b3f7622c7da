// The container of LLVM's extensible binary ("extbinary") sample profiles.
//
// A sample profile is a tree for each function: counts by line, and below each inlined call the
// same again. Extbinary stores it as ELF stores a program, in sections behind a table of headers:
//
//     magic, version          ULEB128, like nearly all numbers inside the sections
//     section header table    a count, then type, flags, offset and size of each; all u64
//     summary                 how counts are distributed, from which LLVM derives "hot"
//     name table              every name once. The other sections give an index into it
//     context name table      the same for calling contexts
//     function profiles       the trees
//     symbol list             the binary's functions, which tells cold code from new code
//     function offset table   where each tree starts, so that clang reads only those it needs
//     function metadata       pseudo-probe checksums and inlining attributes
//
// A reader takes sections in the order of the table, and not of the file. The offset table uses
// that: it is known only after the trees are written, but is needed before they are read.
//
// LLVM skips a type that it does not know. So Hearth's tables and placement plan are further
// sections of the same file, and clang still reads it without the plugin. LLVM's older plain binary
// format is just summary, names and trees, with no table. See docs/profile-format.md.
#pragma once

#include "support/containers/buffer.h"
#include "support/error.h"
#include "support/io/cursor.h"

#define MAGIC_EXTBINARY UINT64_C(0x5350524f46343204) // "SPROF42", then the format
#define MAGIC_BINARY UINT64_C(0x5350524f463432ff)
enum { LLVM_FORMAT_VERSION = 103 };

enum section_type {
    SECTION_SUMMARY = 1,
    SECTION_NAME_TABLE = 2,
    SECTION_SYMBOL_LIST = 3,
    SECTION_FUNC_OFFSET_TABLE = 4,
    SECTION_FUNC_METADATA = 5,
    SECTION_CS_NAME_TABLE = 6,
    SECTION_FUNC_PROFILES = 32,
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

// Writes the headers and then the sections, which a reader takes in this order. An empty checksum
// section is filled in, from those before it.
MUST_USE struct error *sections_encode(struct new_sections *sections, bool compress,
                                       struct buffer *out);

struct stored_section {
    uint64_t type, flags;
    struct cursor bytes;
};

DEFINE_VECTOR(stored_sections, struct stored_section);

// Reads the headers at the position of `file`, a cursor over the whole file.
MUST_USE struct error *sections_decode(struct cursor *file, struct stored_sections *sections);

// LLVM trusts its sections, so damage there can crash the compiler. Call this before unpacking.
bool sections_match_checksum(const struct stored_sections *sections);

// Points `section->bytes` at the plain contents, which go into `storage` if they were compressed.
MUST_USE struct error *section_unpack(struct stored_section *section, struct buffer *storage);

// The error for a file whose bytes make no sense.
MUST_USE struct error *error_damaged(const char *part);
