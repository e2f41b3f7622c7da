// An ELF file, mapped. libelf is not thread-safe, so opening copies out the section headers: they
// and the file's bytes can then be read from any thread.
#pragma once

#include "support/build_id.h"
#include "support/error.h"

#include <gelf.h>

struct section {
    const char *name;
    uint64_t address, size;
    uint64_t flags;       // SHF_*
    uint32_t type;        // SHT_*
    uint32_t link;        // the index of a related section
    struct text contents; // empty if the file holds none
    char *expanded;       // owns `contents` once they are decompressed
};

// Before ELF had a flag for it, GNU tools renamed a compressed .debug_info to .zdebug_info.
bool section_has_compressed_name(const struct section *section);

struct elf_file {
    char *path;
    int fd;
    Elf *elf;
    GElf_Ehdr header;
    struct text bytes;
    struct build_id build_id;
    const char *debuglink; // the name of its separate debug file, or null
    uint32_t debuglink_crc;
    VECTOR(struct section) sections; // by index
};

MUST_USE struct error *elf_file_open(const char *path, struct elf_file **out);
void elf_file_close(struct elf_file *file);
DEFINE_GUARD(struct elf_file, elf_file_close)

// As opposed to a shared library.
bool elf_file_is_program(const struct elf_file *file);

// The first section called `name`, or null.
const struct section *elf_file_section(const struct elf_file *file, const char *name);

// Empty if there is no such section.
struct text elf_file_contents(const struct elf_file *file, const char *name);

// The `size` bytes at `offset`, or as many of them as the file has.
struct text elf_file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size);

// Decompresses the debug sections, for libdw and for `contents`. One that is damaged becomes empty.
// Not thread-safe.
void elf_file_expand(struct elf_file *file, unsigned threads);
