// A profile in memory: LLVM's sample profile, and Hearth's tables beside it.
//
// LLVM's part is a forest. Each root holds the samples of one function, in one calling context if
// the profile has full contexts, and each child holds those of a callee inlined into its parent.
// Vectors are sorted by location and then by name id, for look-up; writers sort by text.
//
// All zero is an empty profile. It owns everything reachable from it, and a `struct samples` never
// moves. Counts saturate. One thread at a time may change a profile.
#pragma once

#include "profile/tables/tables.h"
#include "support/guid.h"

// Readers refuse deeper inlining, which bounds every walk of the forest.
enum { PROFILE_MOST_DEPTH = 1000 };

struct location {
    uint32_t line; // from the function's first line, or a probe id
    uint32_t discriminator;
};

struct name_count {
    struct name name;
    uint64_t count;
};

DEFINE_VECTOR(name_counts, struct name_count);

struct body_line {
    struct location at;
    uint64_t count;
    struct name_counts targets;
};

struct inlinee {
    struct location at;
    struct samples *samples;
};

struct vtable_site {
    struct location at;
    struct name_counts vtables;
};

enum samples_attribute {
    SAMPLES_WAS_INLINED = 1,
    SAMPLES_SHOULD_BE_INLINED = 2,
    SAMPLES_COPIED_INTO_BASE = 4,
};

struct samples {
    struct name name;
    uint32_t attributes;
    uint64_t total, head;
    uint64_t checksum; // of the control-flow graph, in a probe profile
    VECTOR(struct body_line) lines;
    VECTOR(struct inlinee) inlinees;
    VECTOR(struct vtable_site) vtable_sites;
};

struct context_frame {
    struct name function;
    struct location call; // zero in the last frame
};

DEFINE_VECTOR(frames, struct context_frame);

// Outermost caller first. The last frame is the function itself.
struct context {
    const struct context_frame *frames;
    size_t depth;
};

struct profile_root {
    struct context context; // one frame deep, unless the profile has full contexts
    struct samples *samples;
};

static inline uint64_t context_hash(struct context context) {
    return hash_bytes(context.frames, context.depth * sizeof(*context.frames));
}

static inline bool context_equal(struct context a, struct context b) {
    return a.depth == b.depth && memcmp(a.frames, b.frames, a.depth * sizeof(*a.frames)) == 0;
}

DEFINE_MAP(root_index, struct context, struct samples *, context_hash, context_equal);

struct profile_traits {
    bool full_contexts;
    bool probes;
    bool preinlined;
    bool flow_sensitive;
    bool partial;
    bool md5_names;       // function names are GUIDs, in decimal
    bool unique_suffixes; // some of the names behind those GUIDs contain ".__uniq."
};

struct profile {
    struct names names;
    struct arena arena;
    struct profile_traits traits;
    VECTOR(struct profile_root) roots;
    struct root_index index;
    VECTOR(struct name) symbols; // every function of the binary, when wanted; any order
    struct tables tables;
};

static inline int location_compare(struct location a, struct location b) {
    return a.line != b.line ? COMPARE(a.line, b.line) : COMPARE(a.discriminator, b.discriminator);
}

// These find a record, or add an empty one. A returned line moves when another is added.
struct samples *profile_function(struct profile *profile, struct name name);
struct samples *profile_context(struct profile *profile, struct context context);
struct samples *samples_inlinee(struct profile *profile, struct samples *caller, struct location at,
                                struct name callee);
struct body_line *samples_line(struct samples *samples, struct location at);
struct name_counts *samples_vtables(struct samples *samples, struct location at);

void name_counts_add(struct name_counts *counts, struct name name, uint64_t count);

// These only find, and return null otherwise.
struct samples *profile_find_function(const struct profile *profile, struct name name);
struct samples *samples_find_inlinee(const struct samples *caller, struct location at,
                                     struct name callee);
struct body_line *samples_find_line(const struct samples *samples, struct location at);

// LLVM's GUID of a function or a vtable. With MD5 names, the name is that number.
uint64_t profile_guid(const struct profile *profile, struct name name);

// Releases the lines and inlinees of `samples`, and zeroes its counts.
void samples_clear(struct samples *samples);

// Removes, in one pass, each root for which `is_unwanted` is true.
void profile_remove_roots(struct profile *profile,
                          bool (*is_unwanted)(const struct profile_root *root, void *context),
                          void *context);

void profile_deinit(struct profile *profile);
