// Takes bursts from a thread that is being held still, and then turns them into records.
//
// A burst is bounded by the time that it would take, not by its number of branches. Bursts start
// on a timer, so code is then seen in proportion to how often it runs, however few branches it has.
//
// That fails just after a system call, where no earlier burst can reach: the first stretch of one
// burst's length counts for half. So each thread's bursts are kept short enough that few of them
// meet a call, and a shorter burst is given more weight.
#pragma once

#include "perf/data/writer.h"
#include "record/coverage.h"
#include "record/machine.h"
#include "record/process/process_tree.h"
#include "record/process/unwind.h"

struct sampler_totals {
    uint64_t bursts, samples, branches, accesses;
    uint64_t stops[STOP_COUNT]; // bursts, by how they ended
};

// Where one sample ends, within the burst's lists.
struct sample_end {
    size_t branches, accesses, callers;
};

struct burst {
    uint64_t time, length;
    struct frame start;
    struct path path;
    VECTOR(struct sample_end) ends;
    struct caller_list callers;
};

struct sampler {
    struct perf_writer *writer;
    struct emulator *emulator;
    struct memory *memory;
    bool with_callers;
    struct unwind_tables unwind_tables;
    struct sampler_totals totals;
    struct coverage coverage;

    struct process *process;
    struct thread *thread;
    const struct timer *watch;   // shows if the thread runs; null while it is stopped
    VECTOR(struct burst) bursts; // their storage outlives a visit
    size_t kept;
};

MUST_USE struct error *sampler_init(struct sampler *sampler, struct perf_writer *writer,
                                    bool with_callers);
void sampler_deinit(struct sampler *sampler);

// Prepares for a visit to a thread.
void sampler_begin(struct sampler *sampler, struct process *process, struct thread *thread,
                   const struct task_stat *stat);

// Runs the emulator, which has been loaded. The burst is forgotten unless sampler_keep follows.
enum stop sampler_look_ahead(struct sampler *sampler);
enum stop sampler_look_further(struct sampler *sampler); // with the same burst
void sampler_keep(struct sampler *sampler, enum stop stop);

// Writes the visit's bursts. Each stands for `time` nanoseconds of the thread's own code.
void sampler_write(struct sampler *sampler, uint64_t time);
