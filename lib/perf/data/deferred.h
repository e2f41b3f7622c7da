// Joins samples to their deferred callchains (perf record --call-graph fp,defer; Linux 6.19).
//
// The kernel then unwinds a user stack only as its thread leaves the kernel. A sample's callchain
// ends in PERF_CONTEXT_USER_DEFERRED and a cookie, and one PERF_RECORD_CALLCHAIN_DEFERRED has the
// user frames for all samples with that cookie. It usually follows them, but can come first in the
// file if the thread has changed processor.
//
// So the thread that cuts chunks takes such samples out, and adds each to the chunk in which it has
// seen both parts. What it remembers is bounded by a count of bytes, not by chunks or rounds, so
// the result depends only on the sequence of records.
#pragma once

#include "perf/recording.h"

struct deferred_callchains;

struct deferred_callchains *deferred_new(void);
void deferred_free(struct deferred_callchains *deferred);

// Copies `record`, the whole of a sample's.
void deferred_add_sample(struct deferred_callchains *deferred, uint64_t cookie, struct text record,
                         struct sample_ref ref);

// `body` is that of a PERF_RECORD_CALLCHAIN_DEFERRED.
void deferred_add_callchain(struct deferred_callchains *deferred, struct cursor body);

// Appends the samples that are ready. With the last chunk, so are those whose callchain never came.
void deferred_deliver(struct deferred_callchains *deferred, struct chunk *chunk, bool is_last);

// The user frames of the delivered sample that ends at `end`, in the recording's byte order.
struct text deferred_frames(const struct chunk *chunk, size_t end);
