// The functions that DWARF describes, and the source that each stretch of their code came from.
// Only the units and functions that are asked about are read.
#pragma once

#include "binary/binary.h"

DEFINE_VECTOR(addresses, uint64_t);

// One piece of a function's code, [start, end). Pieces of equal name are one function.
struct function_range {
    uint64_t start, end;
    const char *name; // the linkage name, else the plain name
};

DEFINE_VECTOR(function_ranges, const struct function_range *);

// Null if DWARF puts no function at `address`. Of functions folded into one, the first.
const struct function_range *binary_function_range_at(struct binary *binary, uint64_t address);

// Appends every piece of every function, in the order of their units.
void binary_all_function_ranges(struct binary *binary, unsigned threads,
                                struct function_ranges *ranges);

// The same for all addresses of one unit, and 0 outside any.
size_t binary_unit_number_at(struct binary *binary, uint64_t address);

// The file that was compiled, or "" outside any unit. The caller frees it.
char *binary_unit_path_at(struct binary *binary, uint64_t address);

// The pieces that bear one name. More may be found as other units are asked about. A binary with
// probes needs no DWARF, so there the symbol table supplies the functions that DWARF lacks.
struct function {
    const char *name;
    VECTOR(struct function_range) pieces;
    bool is_misnamed; // only with probes: one of its symbols has another name
    bool is_from_symbols;
};

// All zero if no function holds `address`.
struct function_range binary_piece_at(struct binary *binary, uint64_t address);

const struct function *binary_function_at(struct binary *binary, uint64_t address);

// Appends where pieces of the function or symbol `name` may start, without reading any DWARF.
void binary_likely_pieces(struct binary *binary, const char *name, struct addresses *starts);

// The function that a branch to `address` enters, or null. A cold part is not entered.
const struct function *binary_function_entered_at(struct binary *binary, uint64_t address);

DEFINE_VECTOR(function_list, const struct function *);

// Appends every function once, by address.
void binary_all_functions(struct binary *binary, unsigned threads, struct function_list *functions);

// `name` without the suffixes that LLVM drops when it looks a function up in a profile.
struct text function_canonical_name(const char *name);

// The name that DWARF would give the function of `symbol`, which may be a part or a clone of it.
struct text function_name_of_symbol(const char *symbol);

struct source_position {
    const char *file;
    uint32_t line, discriminator;
};

// DWARF leaves the meaning of a discriminator's bits to the compiler.
enum discriminator_encoding {
    DISCRIMINATORS_LLVM,
    DISCRIMINATORS_PLAIN,        // GCC before 16
    DISCRIMINATORS_HIERARCHICAL, // later ones
};

// A function's own body, or one inlined copy of it.
struct source_scope {
    const char *function;
    const char *file; // of `line`
    uint32_t line;    // where the function is declared
    uint32_t depth;   // 1 for a function's own body
    enum discriminator_encoding encoding;
    const struct source_scope *caller;
    struct source_position call; // in `caller`
};

// Code from `address` up to that of the next place comes from `at`, in `scope`.
struct source_place {
    uint64_t address;
    const struct source_scope *scope;
    struct source_position at;
};

// llvm-profgen writes 1 for the source of a call from another binary, and then looks that address
// up. With `keep_discarded_code` it has a place, if the DWARF of discarded code covers it.
enum { DISCARDED_ADDRESS = 1 };

// Null where there is no debug information. Another place follows, at least to mark the end.
const struct source_place *binary_place_at(struct binary *binary, uint64_t address);
