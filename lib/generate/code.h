// Turns an execution into LLVM's part of a profile, by llvm-profgen's rules.
#pragma once

#include "execution/execution.h"
#include "profile/profile.h"

// A negative limit is no limit.
struct context_options {
    int64_t most_recursion;   // the longest run of frames whose repeats are folded
    int64_t most_depth;       // callers kept in a context
    int64_t most_stack_depth; // with probes, callers kept before inlined ones are added
    bool infer_tail_calls;    // restore the frames that tail calls took off the stack
    int64_t most_tail_calls;  // in a row
    bool merge_cold;          // cut cold contexts down to their last `cold_depth` frames
    int64_t cold_depth;
    bool nest;           // write callees inside their callers, not under full contexts
    bool copy_into_base; // a nested callee also counts toward its own function
};

// Sizes are in bytes of machine code, or without `use_code_sizes` in lines of the profile.
struct preinliner_options {
    bool enabled;
    bool use_code_sizes;
    bool replay;         // inline just what the profiled build did
    bool sort_recursion; // order functions that call each other by their hottest calls
    int64_t hot_threshold, cold_threshold;
    int64_t replay_bonus; // multiplies the threshold where the profiled build inlined
    int64_t growth, least_limit, most_limit; // a caller may grow this many times, within the limits
};

struct code_options {
    unsigned threads;          // 0 suits the machine
    struct warnings *warnings; // or null

    bool fill_all_functions; // give zero counts to functions that were never sampled
    bool totals_from_lines;  // a total is the sum of its lines, not of its instructions' bytes
    bool list_symbols;       // name every function, so that the compiler can tell cold from new
    bool only_code_is_kept;  // so the costly tables need not be made
    bool describe_sources;   // fill the sources table
    bool refine;             // depart from llvm-profgen where the compiler gains by it
    bool trim_cold;          // leave out functions and contexts that are not hot
    bool mark_all_inlined;   // have the compiler inline every inlinee of the profile

    // Counts from `hot_count` up are hot, and those up to `cold_count` are cold. Where one is not
    // given, it is the least count among the lines that make up the cutoff, in parts per million.
    int64_t hot_count, cold_count; // or -1
    int64_t hot_cutoff, cold_cutoff;

    struct context_options contexts;
    struct preinliner_options preinliner;
};

// llvm-profgen's defaults.
struct code_options code_options_default(void);

// Fills the roots, the traits and the sources table of a profile that has no roots yet. The profile
// stays empty if no count has debug information.
MUST_USE struct error *generate_code(const struct execution *execution,
                                     const struct code_options *options, struct profile *profile);

// Trims, pre-inlines and nests a profile of the execution's binary, made without those steps.
MUST_USE struct error *generate_code_again(const struct execution *execution,
                                           const struct code_options *options,
                                           struct profile *profile);
