// What the stages of one conversion share, and the stages themselves.
#pragma once

#include "convert/code/locations.h"
#include "convert/code/raw.h"

DEFINE_MAP(scope_samples, uint64_t, struct samples *, hash_u64, u64_equal);

struct generator {
    struct binary *binary;
    const struct code_options *options;
    const struct access_counts *accesses;
    struct profile *profile;
    struct function_list sampled; // the functions that any count or stack touches, by address

    struct u64_map names;   // by the address of a string
    struct u64_map callees; // by the target of a branch
};

void generator_deinit(struct generator *generator);

// Interns a string that lives as long as the binary.
struct name generator_name(struct generator *generator, const char *string);

// The function that a branch to `target` calls, or the zero name if the branch is no call.
struct name generator_callee(struct generator *generator, uint64_t target);

static inline struct location generator_location(const struct generator *generator,
                                                 const struct source_scope *scope,
                                                 struct source_position at) {
    return location_in(scope, at, generator->profile->traits.flow_sensitive);
}

// A line's count is the largest among its instructions, each of which ran `count` times.
void generator_raise_line(const struct generator *generator, struct samples *samples,
                          const struct source_place *place, uint64_t count);

// The runs of `ranges`, with zero counts for the rest of the functions that they start in.
void generator_cover_functions(struct generator *generator, const struct spans *ranges,
                               struct spans *runs);

// Reads, on several threads, the instructions and DWARF that `counts` will need.
void prefetch_code(struct binary *binary, const struct counts *counts, unsigned threads);

void group_counts(struct generator *generator, const struct counts *counts,
                  struct raw_profile *raw);

void generate_from_lines(struct generator *generator, const struct raw_group *group);

void describe_sources(struct generator *generator);
