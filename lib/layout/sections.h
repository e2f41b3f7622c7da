// The section names that carry a plan to the linker.
// `kind` is ".data", ".bss", ".rodata" or ".data.rel.ro". The caller frees the name.
#pragma once

#include "layout/plan.h"

enum naming {
    NAMING_FOR_SCRIPT, // .data.hot.RANK., which plugin/hearth.ld gathers and sorts
    NAMING_FOR_MOLD,   // .hot.data.RANK., of which mold makes output sections, in order of name
};

// The members of a group get one name, so that a source file can pack them into its lines.
char *hot_section_name(enum naming naming, const char *kind, const struct hot_object *hot);

// Sorts just after the section of `hot`.
char *end_section_name(enum naming naming, const char *kind, const struct hot_object *hot);

// Each symbol gets its own, so that --gc-sections can drop it.
char *cold_section_name(const char *kind, struct text symbol);
