// The flags for one build, as words that are quoted for a shell. Each has a space in front.
//
// An option and its value are one word wherever they can be, since build tools drop and reorder
// words: libtool keeps -mllvm, say, but not what follows it.
#pragma once

#include "hearth/flags/compiler.h"
#include "profile/profile.h"
#include "support/containers/buffer.h"
#include "support/error.h"

enum linker { LINKER_LLD, LINKER_BFD, LINKER_MOLD };

struct flags {
    struct compiler compiler;
    enum linker linker;
    unsigned plugin_llvm; // the compiler's version; without the plugin 0, for any from 14 on
    struct buffer compile, link;
    struct buffer both; // for the compiler, and again for the link because of LTO
};

void flags_deinit(struct flags *flags);

// Appends one word to one of the three lists.
PRINTF_LIKE(2) void flags_add(struct buffer *list, const char *format, ...);

// What goes before a flag for the C compiler that does the link.
static inline const char *flags_link_prefix(const struct flags *flags) {
    return flags->compiler.kind == COMPILER_RUSTC ? "-Clink-arg=" : "";
}

// Passes an option to the linker, through any of the compilers.
PRINTF_LIKE(2) void flags_add_linker(struct flags *flags, const char *format, ...);

// These pass an option to LLVM itself: in the compiler alone, or also in lld, which runs LLVM for
// LTO. The plugin's own options are unknown to lld.
PRINTF_LIKE(2) void flags_add_compiler_llvm(struct flags *flags, const char *format, ...);
void flags_add_llvm(struct flags *flags, const char *option);

void flags_for_linker(struct flags *flags);

// Code generation for the build that is to be recorded, and for the one that uses its profile.
void flags_for_recording(struct flags *flags);
void flags_for_code(struct flags *flags, const struct profile *profile);

// What the second of those needs besides, if it is to be recorded in turn.
void flags_for_second_round(struct flags *flags);

// The plugin and its link layout. Sets `plugin_llvm`, or fails if they are not installed.
MUST_USE struct error *flags_for_plugin(struct flags *flags, const char *profile_path);

// The files of the plugin for this compiler, which the caller frees. Sets `plugin_llvm`.
MUST_USE struct error *find_plugin(struct flags *flags, char **plugin, char **script);

// The same jobs for the other compilers. `profile` is the contents of the file at `path`.
void flags_for_gcc_recording(struct flags *flags);
MUST_USE struct error *flags_for_gcc(struct flags *flags, struct text profile, const char *path);
void flags_for_rustc_recording(struct flags *flags);
MUST_USE struct error *rustc_check_path(const char *path);
MUST_USE struct error *flags_for_rustc(struct flags *flags, const char *path);
MUST_USE struct error *flags_for_rustc_plugin(struct flags *flags, const char *path);

// These two change where a program's memory comes from, so the user must ask for them.
void flags_for_mimalloc(struct flags *flags);
MUST_USE struct error *flags_for_huge_pages(struct flags *flags);

// One of the files that are installed with Hearth. The caller frees the path.
MUST_USE struct error *find_beside_program(const char *name, char **found);
