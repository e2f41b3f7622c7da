// The order in which a profile is written. It is LLVM's, and depends on text and counts alone, so
// the ids that names happened to get never reach a file.
#pragma once

#include "profile/profile.h"

DEFINE_VECTOR(root_list, struct profile_root);
DEFINE_VECTOR(inlinee_list, struct inlinee);
DEFINE_VECTOR(name_list, struct name);

struct profile_order {
    struct name_list names; // all of them, by text; GUIDs by value
    uint32_t *ranks;        // by name id: the position in `names`
    struct root_list roots; // by falling total, then by context
};

// Borrows from `profile`, which must not change meanwhile.
struct profile_order profile_order_of(const struct profile *profile);
void profile_order_deinit(struct profile_order *order);

int order_contexts(const struct profile_order *order, struct context a, struct context b);

// These return sorted copies, which the caller releases.
struct inlinee_list order_inlinees(const struct profile_order *order, const struct samples *caller);
struct name_counts order_by_count(const struct profile_order *order,
                                  const struct name_counts *counts);
struct name_counts order_by_name(const struct profile_order *order,
                                 const struct name_counts *counts);

// Numbers the names that one string table holds. Add them all, then seal it, then ask.
struct name_numbering {
    uint32_t *numbers;      // by name id
    struct name_list names; // once sealed, in order
};

struct name_numbering numbering_begin(const struct profile_order *order);
void numbering_seal(struct name_numbering *numbering, const struct profile_order *order);
void numbering_deinit(struct name_numbering *numbering);

static inline void numbering_add(struct name_numbering *numbering, struct name name) {
    numbering->numbers[name.id] = 1;
}
