// Running one function on several threads. The calling thread is worker 0.
#pragma once

#include "support/base.h"

// `requested`, or when that is 0, a number that suits the processors this process may use.
unsigned workers_count(unsigned requested);

// Calls `work` once on each of up to `count` workers, and waits for them all. The system may grant
// fewer threads, so workers must share the work out among themselves.
void workers_run(unsigned count, void (*work)(void *context, unsigned worker), void *context);

// Calls `work` once for each index below `item_count`, on up to `count` workers.
void workers_for_each(unsigned count, size_t item_count,
                      void (*work)(void *context, unsigned worker, size_t index), void *context);
