// What the files of this folder share. Each part of a binary is filled on first use.
#pragma once

#include "binary/binary.h"
#include "binary/elf_file.h"
#include "binary/once.h"

struct binary {
    struct binary_info info;
    struct elf_file *file;
    char *sysroot; // empty for none
    char *package; // or null
    unsigned threads;
    bool ignore_probes, addresses_only, dwarf_functions_only;
    struct binary_quirks quirks;

    struct once debug_file_found;
    struct elf_file *separate_debug_file;

    struct symbol_table *symbols;
    struct code_map *code;
    struct debug_info *debug_info;
    struct unit_table *units;
    struct function_table *functions;
};

// The file that holds the DWARF: a separate one if there is one, else the binary's own.
struct elf_file *binary_debug_file(struct binary *binary);

// Takes `path` as the separate debug file, unless it belongs to another build.
MUST_USE struct error *binary_use_debug_file(struct binary *binary, const char *path);

// The file that dwz moved common DWARF to, or null. The caller closes it.
struct elf_file *binary_open_shared_debug_file(struct binary *binary);

// Fails if there should be such a file and it cannot be found.
MUST_USE struct error *binary_check_shared_debug_file(struct binary *binary);

struct symbol_table *symbol_table_new(void);
void symbol_table_free(struct symbol_table *table);

struct code_map *code_map_new(void);
void code_map_free(struct code_map *map);

struct debug_info *debug_info_new(void);
void debug_info_free(struct debug_info *info);

struct unit_table *unit_table_new(void);
void unit_table_free(struct unit_table *table);

struct function_table *function_table_new(void);
void function_table_free(struct function_table *table);
