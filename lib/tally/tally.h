// Reads recordings, follows each process's mappings, and counts samples by link-time address in
// the binaries that are to be converted. Every sample ends up used, or dropped for one reason.
//
// A tally owns its binaries. It reads on several threads, but is called from one.
#pragma once

#include "execution/run.h"
#include "support/io/stream.h"
#include "support/split_half.h"
#include "tally/counting/unwinder.h"

// Ways to count that are less true to the recording, but that another tool's output depends on.
struct tally_quirks {
    bool only_branch_stacks;   // take those of every event, and no other kind of sample
    bool ignore_periods;       // every sample weighs the same
    bool trust_all_branches;   // use filtered and damaged branch stacks, and pair across their gaps
    bool trust_link_addresses; // a binary with no recorded mapping lies where it was linked
};

// All zero finds the recorded program by itself, and takes every sample in it.
struct tally_options {
    const char *const *binaries; // paths, when the user names them
    size_t binary_count;
    bool libraries_too; // with none named, take every binary that has line tables
    bool is_kernel;     // the one named binary is the kernel; needs `trust_link_addresses`
    struct binary_options binary_options;

    const char *event;
    const uint32_t *pids;
    size_t pid_count;
    uint64_t first_time, last_time; // in nanoseconds; a `last_time` of 0 means the end

    enum stack_use stack_use;
    struct tally_quirks quirks;
    unsigned threads;
    void (*on_mapping)(const char *path, uint64_t start); // or null; called for each, in order
    struct warnings *warnings;
};

struct target {
    struct binary *binary;
    const char *name; // the base name that the user or the recording gave it
    struct counts counts;
    struct split_half halves;
    VECTOR(struct run) runs;
};

struct tally;

MUST_USE struct error *tally_open(const struct tally_options *options, struct tally **out);
void tally_close(struct tally *tally);
DEFINE_GUARD(struct tally, tally_close)

// Counts one recording: perf.data, `perf script` text or `perf report -D` text.
MUST_USE struct error *tally_add(struct tally *tally, struct stream *input);

// As above, for its data accesses alone. With `only_branch_stacks`, tally_add leaves those out.
MUST_USE struct error *tally_add_accesses(struct tally *tally, struct stream *input);

// Chooses the targets. Fails, with the likeliest cause, if no sample was used.
MUST_USE struct error *tally_finish(struct tally *tally);

// Named binaries come first, in order; the rest by falling sample count.
size_t tally_target_count(const struct tally *tally);
struct target *tally_target(struct tally *tally, size_t index);

const struct account *tally_account(const struct tally *tally);
const struct times_spent *tally_times(const struct tally *tally);

// The binaries that lost the most samples to `reason`, as a phrase to be freed. Null if none did.
char *tally_drop_places(const struct tally *tally, enum drop_reason reason);
