// The keys by which a profile names data objects. The converter derives them from a binary and the
// plugin from IR, and profiles store them, so their spelling must not change.
//
//     hits                        a global: its symbol
//     net/util.c:hits             a static: as much of its unit's path as tells it from the others
//     <literal 3a71b0c9e2f4d816>  a literal: the hash of its bytes
//     <.rodata>                   whatever else is in a section
#pragma once

#include "support/containers/buffer.h"

// Drops what LTO and symbol versioning add: ".llvm.123", "@GLIBC_2.2.5".
struct text symbol_undecorated(struct text symbol);

// Also drops the numbers that a compiler adds to keep names apart, which change between builds.
struct text symbol_stem(struct text symbol);

// LLVM's hash of a string literal, which leaves out the final NUL.
uint64_t literal_hash(struct text bytes);

// Each of these replaces the contents of `key`, and returns them. `unit` is null for a global.
struct text object_key_of_symbol(struct buffer *key, const char *unit, struct text symbol);
struct text object_key_of_literal(struct buffer *key, struct text bytes);
struct text object_key_of_section(struct buffer *key, const char *section);

bool object_key_to_literal_hash(const char *key, uint64_t *hash);
