// A perf event that ticks as one thread uses processor time. A tick in the thread's own code takes
// its integer registers and wakes the recorder. The event also logs when the thread leaves or
// regains a processor. It sends the thread nothing, and ends with the recorder.
#pragma once

#include "record/machine.h"

struct timer;

// Returns 0 or an errno.
int timer_open(pid_t tid, struct timer **out);
void timer_close(struct timer *timer);
DEFINE_GUARD(struct timer, timer_close)

// `period` is in nanoseconds of the thread's time.
void timer_start(struct timer *timer, uint64_t period);
void timer_stop(struct timer *timer);

// What has happened since the last timer_wait.
struct timer_news {
    uint64_t elapsed;    // the thread's time since the start
    unsigned user_ticks; // the rest describe the newest
    int processor;
    bool is_foreign;   // the thread runs code for another processor, such as a 32-bit program
    bool is_preempted; // it lost its processor at that very tick, and has not run since
    uint64_t registers[SAMPLE_REGISTER_COUNT];
    bool is_asleep;
    bool has_ended; // or called exec
};

// Waits for a tick in the thread's own code, for at most `timeout` nanoseconds.
void timer_wait(struct timer *timer, uint64_t timeout, struct timer_news *news);

// Whether the thread has run since the last timer_wait.
bool timer_has_news(const struct timer *timer);
