// The section names that carry a plan to the linker. plugin/hearth.ld gathers and sorts them.
// `kind` is ".data", ".bss", ".rodata" or ".data.rel.ro". The caller frees the name.
#pragma once

#include "layout/plan.h"

// The members of a group get one name, so that a source file can pack them into its lines.
char *hot_section_name(const char *kind, const struct hot_object *hot);

// Sorts just after the section of `hot`.
char *end_section_name(const char *kind, const struct hot_object *hot);

// Each symbol gets its own, so that --gc-sections can drop it.
char *cold_section_name(const char *kind, struct text symbol);
