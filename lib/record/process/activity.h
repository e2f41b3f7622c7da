// How busy a thread is, from the scheduler's statistics.
#pragma once

#include "record/process/proc.h"

struct schedule {
    uint64_t ran, waited; // on a processor and in a queue for one, in nanoseconds
    uint64_t turns;
};

// All zero is a thread that has not been looked at.
struct activity {
    struct schedule latest, at_span_start;
    uint64_t span_start;
    uint64_t idle_since, next_look; // the first is 0 unless it was last found asleep
    bool is_measured;               // over a whole span, which the rest describe
    bool naps;                      // it leaves its processor many times, and briefly
    double load;                    // the part of the time for which it ran
    double share; // the part of the time that it was ready to run, for which it did

    uint64_t first_user_ticks, first_kernel_ticks; // the scheduler's counts at its first burst
    uint64_t user_time, kernel_time;               // that its bursts have stood for
};

// Of all the recorded threads.
struct thread_load {
    size_t thread_count;
    double usual_wait; // the part of their time that they have lately spent in a queue
};

// False if the thread has not run since it was found asleep. The longer that lasts, the less often
// this really looks.
bool activity_update(struct activity *activity, struct thread_load *thread_load, pid_t pid,
                     pid_t tid);

// Takes in the thread's state, and returns the chance that it is on a processor at a moment like
// this one. The state of a thread that naps is passed over if `can_wait` for it to wake.
double activity_chance(struct activity *activity, const struct thread_load *thread_load,
                       bool is_ready, bool can_wait);

// The time in the kernel that goes with `user_time` more in the thread's own code.
uint64_t activity_kernel_time(struct activity *activity, const struct task_stat *stat,
                              uint64_t user_time);
