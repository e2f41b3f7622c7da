// Work that is done at most once, by whichever thread needs it first. All zero is not yet done.
//
//     if (once_begin(&table->once)) {
//         table_fill(table);
//         once_end(&table->once);
//     }
#pragma once

#include "support/base.h"

#include <pthread.h>
#include <stdatomic.h>

struct once {
    atomic_bool done;
    pthread_mutex_t lock;
};

// True for the one thread that is to do the work. Any other waits until it is done.
static inline bool once_begin(struct once *once) {
    if (once->done)
        return false;
    pthread_mutex_lock(&once->lock);
    if (!once->done)
        return true;
    pthread_mutex_unlock(&once->lock);
    return false;
}

static inline void once_end(struct once *once) {
    once->done = true;
    pthread_mutex_unlock(&once->lock);
}
