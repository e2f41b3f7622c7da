// Which compiler a build uses, found by asking it.
#pragma once

#include "support/error.h"

#ifndef HEARTH_PLUGIN_LLVM
#define HEARTH_PLUGIN_LLVM 0 // the build had no LLVM
#endif

enum compiler_kind { COMPILER_CLANG, COMPILER_GCC, COMPILER_RUSTC };

// All zero is a clang of whichever version the plugin is for.
struct compiler {
    enum compiler_kind kind;
    unsigned version; // the major one; for rustc, that of its LLVM

    // rustc's options have moved and been renamed between releases.
    bool takes_unstable_options;
    const char *sample_use_option;
    const char *discriminator_option; // null if this rustc cannot be given it
};

// `command` is a program, or else words for the shell, as in "ccache gcc".
MUST_USE struct error *compiler_identify(const char *command, struct compiler *compiler);

// The clang that the newest plugin is for, if it is installed under that name.
const char *default_clang(void);

// Null unless this is a rustc that will refuse a sample profile.
MUST_USE struct error *compiler_check_channel(const struct compiler *compiler);
