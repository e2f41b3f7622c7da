#include "record/process/activity.h"

#include "record/clock.h"

#include <math.h>
#include <unistd.h>

// The kernel counts a thread's time at scheduler ticks, so a shorter span says little.
enum { SPAN = 40 * MILLISECOND, USUAL_WAIT_SPANS = 4, LONGEST_NAP = MILLISECOND };

// A thread that has slept for some time is next looked at after a part of that time. The limit
// grows with the number of threads, so that the idle ones together cost little.
enum { IDLE_TIME_PARTS = 8, LONGEST_WAIT_PER_THREAD = MILLISECOND };

// All zero if the kernel does not count.
static struct schedule read_schedule(pid_t pid, pid_t tid) {
    SCOPED(buffer_deinit) struct buffer line = {0};
    proc_read(&line, "/proc/%d/task/%d/schedstat", pid, tid);
    struct text rest = buffer_text(&line);
    struct schedule schedule;
    bool is_whole = text_take_decimal(&rest, &schedule.ran) && text_take_prefix(&rest, " ") &&
                    text_take_decimal(&rest, &schedule.waited) && text_take_prefix(&rest, " ") &&
                    text_take_decimal(&rest, &schedule.turns);
    return is_whole ? schedule : (struct schedule){0};
}

static void end_span(struct activity *activity, struct thread_load *thread_load, uint64_t now) {
    struct schedule first = activity->at_span_start, last = activity->latest;
    uint64_t span = now - activity->span_start, ran = last.ran - first.ran;
    uint64_t ready = ran + last.waited - first.waited;
    activity->naps = (last.turns - first.turns) * LONGEST_NAP >= span;
    activity->load = fmin((double)ran / (double)span, 1);
    if (ran && ready >= SPAN / 2) {
        activity->is_measured = true;
        activity->share = (double)ran / (double)ready;
        thread_load->usual_wait +=
            (1 - activity->share - thread_load->usual_wait) / USUAL_WAIT_SPANS;
    }
}

bool activity_update(struct activity *activity, struct thread_load *thread_load, pid_t pid,
                     pid_t tid) {
    uint64_t now = clock_now(), turns = activity->latest.turns;
    if (now < activity->next_look)
        return false;
    activity->latest = read_schedule(pid, tid);
    if (now - activity->span_start >= SPAN) {
        if (activity->span_start)
            end_span(activity, thread_load, now);
        activity->span_start = now;
        activity->at_span_start = activity->latest;
    }
    if (!activity->idle_since || !turns || activity->latest.turns != turns)
        return true;
    activity->next_look = now + min_u64((now - activity->idle_since) / IDLE_TIME_PARTS,
                                        thread_load->thread_count * LONGEST_WAIT_PER_THREAD);
    return false;
}

// A server that takes turns with its client falls asleep as soon as the recorder displaces that
// client, and so would hardly ever be found ready.
double activity_chance(struct activity *activity, const struct thread_load *thread_load,
                       bool is_ready, bool can_wait) {
    activity->idle_since = is_ready ? 0 : clock_now();
    if (activity->naps && can_wait)
        return activity->load;
    bool awaits_first_turn = !activity->latest.turns && read_schedule(getpid(), gettid()).turns;
    if (!is_ready || awaits_first_turn)
        return 0;
    return activity->is_measured ? activity->share : 1 - thread_load->usual_wait;
}

// The recorder's own ticks would overstate it, since a visit sends the thread through the scheduler.
uint64_t activity_kernel_time(struct activity *activity, const struct task_stat *stat,
                              uint64_t user_time) {
    if (!activity->user_time) {
        activity->first_user_ticks = stat->user_ticks;
        activity->first_kernel_ticks = stat->kernel_ticks;
    }
    activity->user_time += user_time;
    double ratio = fmax((double)stat->kernel_ticks - (double)activity->first_kernel_ticks, 0) /
                   fmax((double)stat->user_ticks - (double)activity->first_user_ticks, 1);
    uint64_t before = activity->kernel_time;
    activity->kernel_time = max_u64(before, (uint64_t)(ratio * (double)activity->user_time));
    return activity->kernel_time - before;
}
