#include "record/pause/affinity.h"

#include "record/clock.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// Since Linux 6.12, a thread that asks for shorter turns than others preempts them when it wakes.
// This is less than the default on any machine, and enough for a burst.
enum { TURN = 650 * MICROSECOND };

// The argument of sched_setattr, which older C libraries lack.
struct scheduling {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
};

static bool set_urgent(bool is_urgent) {
    struct scheduling wanted = {
        .size = sizeof(wanted),
        .policy = is_urgent ? SCHED_FIFO : SCHED_OTHER,
        .nice = getpriority(PRIO_PROCESS, 0),
        .priority = is_urgent,
        .runtime = is_urgent ? 0 : TURN,
    };
    return syscall(SYS_sched_setattr, 0, &wanted, 0) == 0;
}

void affinity_init(struct affinity *affinity) {
    *affinity = (struct affinity){.processor = -1};
    sched_getaffinity(0, sizeof(affinity->allowed), &affinity->allowed);
    set_urgent(false);
}

bool affinity_join(struct affinity *affinity, int processor) {
    if (processor == affinity->processor)
        return true;
    if (!affinity->is_urgent && !affinity->was_refused)
        affinity->is_urgent = set_urgent(true);
    affinity->was_refused = !affinity->is_urgent;
    affinity->processor = processor;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(processor, &one);
    return sched_setaffinity(0, sizeof(one), &one) == 0;
}

void affinity_leave(struct affinity *affinity) {
    if (affinity->processor < 0)
        return;
    cpu_set_t others = affinity->allowed;
    CPU_CLR(affinity->processor, &others);
    if (CPU_COUNT(&others))
        sched_setaffinity(0, sizeof(others), &others);
    sched_setaffinity(0, sizeof(affinity->allowed), &affinity->allowed);
    if (affinity->is_urgent)
        set_urgent(false);
    affinity->is_urgent = false;
    affinity->processor = -1;
}
