// Takes one burst from a paused thread, and turns it into records.
//
// A burst is bounded by the time that it would take, not by its number of branches. Bursts start
// on a timer, so code is then seen in proportion to how often it runs, however few branches it has.
#pragma once

#include "record/family.h"
#include "record/machine.h"
#include "record/perf_writer.h"
#include "record/unwind.h"

struct sampler_totals {
    uint64_t bursts, samples, branches, accesses;
    uint64_t stops[STOP_COUNT]; // bursts, by how they ended
    uint64_t foreign;           // pauses in code that cannot be emulated
};

// Where one sample ends, within the burst's lists.
struct sample_end {
    size_t branches, accesses, callers;
};

struct sampler {
    struct perf_writer *writer;
    struct emulator *emulator;
    struct memory *memory;
    bool with_callers;
    struct unwind_tables unwind_tables;
    struct sampler_totals totals;

    struct path path;
    struct frame start;
    VECTOR(struct sample_end) ends;
    struct caller_list callers;
    bool has_new_mappings;
};

MUST_USE struct error *sampler_init(struct sampler *sampler, struct perf_writer *writer,
                                    bool with_callers);
void sampler_deinit(struct sampler *sampler);

// The part that needs the thread paused. False if there is nothing to write.
bool sampler_look_ahead(struct sampler *sampler, struct process *process, pid_t tid);

// The rest. The burst stands for `period` nanoseconds of the thread's time.
MUST_USE struct error *sampler_write(struct sampler *sampler, struct process *process,
                                     struct thread *thread, uint64_t period);
