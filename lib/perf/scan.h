// Streams a recording through several threads, in bounded memory.
//
// perf writes each processor's records in turn, so a mapping can come after samples that need it,
// though by no more than two rounds. Chunks are therefore held back that long, and one is released
// only after every change up to its last sample has been reported, in time order. Where a change
// comes later still, a file is read a second time with all changes known; a pipe gets a warning.
#pragma once

#include "perf/recording.h"

struct scan_visitor {
    void *context;

    // Called by one thread at a time, but while others are in `samples`.
    void (*change)(void *context, const struct change *change);

    // Called for each chunk, on any of the workers. Takes its samples from `reader`.
    void (*samples)(void *context, unsigned worker, struct sample_reader *reader);

    // Forgets all changes and samples, before the second reading.
    void (*restart)(void *context);
};

MUST_USE struct error *recording_scan(struct recording *recording, unsigned worker_count,
                                      const struct scan_visitor *visitor);
