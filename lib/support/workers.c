#include "support/workers.h"

#include "support/alloc.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

// Each worker keeps tables of its own, and reading the input is serial: more only cost memory.
enum { MOST_BY_DEFAULT = 8 };

struct worker {
    pthread_t thread;
    unsigned number;
    void (*work)(void *context, unsigned worker);
    void *context;
};

struct item_queue {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, unsigned worker, size_t index);
    void *context;
};

unsigned workers_count(unsigned requested) {
    cpu_set_t allowed;
    if (requested)
        return requested;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        return MOST_BY_DEFAULT;
    return (unsigned)min_u64(CPU_COUNT(&allowed), MOST_BY_DEFAULT);
}

static void *worker_main(void *argument) {
    struct worker *worker = argument;
    worker->work(worker->context, worker->number);
    return NULL;
}

void workers_run(unsigned count, void (*work)(void *context, unsigned worker), void *context) {
    SCOPED(freep) struct worker *workers = xcalloc(count, sizeof(*workers));
    unsigned started = 1;
    for (; started < count; started++) {
        workers[started] = (struct worker){.number = started, .work = work, .context = context};
        if (pthread_create(&workers[started].thread, NULL, worker_main, &workers[started]) != 0)
            break;
    }
    work(context, 0);
    for (unsigned i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
}

static void item_queue_drain(void *context, unsigned worker) {
    struct item_queue *queue = context;
    for (size_t index = queue->next++; index < queue->count; index = queue->next++)
        queue->work(queue->context, worker, index);
}

void workers_for_each(unsigned count, size_t item_count,
                      void (*work)(void *context, unsigned worker, size_t index), void *context) {
    struct item_queue queue = {.count = item_count, .work = work, .context = context};
    workers_run((unsigned)min_u64(count, item_count), item_queue_drain, &queue);
}
