// One visit to a running thread, which holds it still while the sampler looks ahead.
//
// The usual way is preemption. The recorder sleeps on the thread's own processor until the thread's
// timer ticks in user code. The tick takes the registers and wakes the recorder, which pushes the
// thread aside just as any other program might. Nothing is attached and no signal is sent, so the
// thread has nothing to notice, whatever becomes of the recorder. If the thread does get to run
// meanwhile, the timer's log shows it and the burst ends there.
//
// A tick lacks the vector registers. A burst that needs them stops the thread, which is still held
// in user code, with ptrace. Where there are no perf events, every burst needs such a stop, and it
// can land anywhere.
#pragma once

#include "record/pause/affinity.h"
#include "record/pause/stop_risk.h"
#include "record/sampler.h"

struct visit_totals {
    uint64_t paused;                    // the time that threads lost, in nanoseconds
    uint64_t own_time;                  // the recorder's own processor time within that
    uint64_t preempted;                 // times that a thread was held by preemption
    uint64_t escaped;                   // ticks at which it was not
    uint64_t stopped;                   // times that one was stopped with ptrace
    uint64_t risky[RISK_BULK_DATA + 1]; // times that one was not, by the reason
    uint64_t foreign;                   // times that one was in code that cannot be emulated
};

struct visitor {
    struct sampler *sampler;
    struct affinity affinity;
    bool has_timers, may_stop;
    struct visit_totals totals;
};

// Whether this machine lets the recorder open timers.
bool visit_can_preempt(void);

// Whether a thread has so often failed to be preempted that it is mostly stopped instead.
bool visit_has_given_up(const struct thread *thread);

// Each of the sampler's bursts stands for one of the ticks.
struct visit_result {
    unsigned ticks;
    int denial; // an errno, or 0
};

// `jitter` is a random number between 0 and 1.
struct visit_result visit_thread(struct visitor *visitor, int processor, double jitter);
