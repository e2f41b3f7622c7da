// What the stages of one conversion share, and the stages themselves.
#pragma once

#include "binary/probes.h"
#include "generate/code/locations.h"
#include "generate/code/raw.h"

DEFINE_MAP(scope_samples, uint64_t, struct samples *, hash_u64, u64_equal);

DEFINE_MAP(place_cache, uint64_t, const struct source_place *, hash_u64, u64_equal);
DEFINE_MAP(function_cache, uint64_t, const struct function *, hash_u64, u64_equal);

struct generator {
    const struct execution *execution;
    struct binary *binary; // the execution's
    const struct code_options *options;
    struct profile *profile;
    struct function_list sampled; // the functions that any count or stack touches, by address
    struct probes probes;         // of those

    struct u64_map names;   // by the address of a string
    struct u64_map callees; // by the target of a branch
    VECTOR(uint64_t) guids; // by the id of a name; 0 until asked for
    struct place_cache places;
    struct function_cache functions;
};

struct generator generator_for(const struct execution *execution,
                               const struct code_options *options, struct profile *profile);
void generator_deinit(struct generator *generator);

// Interns a string that lives as long as the binary.
struct name generator_name(struct generator *generator, const char *string);

uint64_t generator_guid(struct generator *generator, struct name function);

// As binary_place_at and binary_function_at, for addresses that are asked about many times.
const struct source_place *generator_place(struct generator *generator, uint64_t address);
const struct function *generator_function(struct generator *generator, uint64_t address);

// The function that a branch to `target` calls, or the zero name if the branch is no call.
struct name generator_callee(struct generator *generator, uint64_t target);

static inline struct location generator_location(const struct generator *generator,
                                                 const struct source_scope *scope,
                                                 struct source_position at) {
    return location_in(scope, at, generator->profile->traits.flow_sensitive);
}

static inline struct location probe_location(const struct probe *probe) {
    return (struct location){probe->id, probe->discriminator};
}

// A line's count is the largest among its instructions, each of which ran `count` times.
void generator_raise_line(const struct generator *generator, struct samples *samples,
                          const struct source_place *place, uint64_t count);

// The runs of `ranges`, with zero counts for the rest of the functions that they start in.
void generator_cover_functions(struct generator *generator, const struct spans *ranges,
                               struct spans *runs);

void group_counts(struct generator *generator, struct raw_profile *raw);

void generate_from_lines(struct generator *generator, const struct raw_group *group);
void generate_from_probes(struct generator *generator, const struct raw_group *group);

void describe_sources(struct generator *generator);

// Warns of hot static functions that share a name, and so a record.
void warn_of_namesakes(struct generator *generator);

// All the stages after grouping.
MUST_USE struct error *generate_from_raw(struct generator *generator,
                                         const struct raw_profile *raw);

// The stages after counting, for a profile that already has its counts.
MUST_USE struct error *regenerate_profile(struct generator *generator);
