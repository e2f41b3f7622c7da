#include "record/pause/visit.h"

#include "record/clock.h"
#include "record/pause/stop.h"

#include <errno.h>
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

// What a thread loses beyond what the recorder can time, as measured in a virtual machine.
enum { TICK_COST = 7 * MICROSECOND, SWITCH_COST = 12 * MICROSECOND, STOP_COST = 40 * MICROSECOND };

// A thread needs a while to warm its caches again after the recorder's turn.
enum { SHORTEST_TICK = 80 * MICROSECOND, LONGEST_TICK = 160 * MICROSECOND };

// Finding a thread and joining it are costly, so a visit goes on until it has cost about this much.
enum { VISIT_COST = 800 * MICROSECOND, REMEMBERED_VISITS = 4 };

// A visit ends when the thread has slept for this long, or has waited that long for a processor.
enum { MOST_SLEEP = 2 * MILLISECOND, MOST_WAIT = 40 * MILLISECOND };

// The scheduler can refuse a preemption. Some threads, such as real-time ones, never allow one.
enum { MOST_RETRIES = 3, MISSES_TO_GIVE_UP = 32 };

bool visit_can_preempt(void) {
    SCOPED(timer_closep) struct timer *timer = NULL;
    return timer_open(gettid(), &timer) == 0;
}

bool visit_has_given_up(const struct thread *thread) {
    return thread->missed_visits >= MISSES_TO_GIVE_UP;
}

static bool may_stop(struct visitor *visitor, bool is_preempted) {
    const struct thread *thread = visitor->sampler->thread;
    if (!visitor->may_stop)
        return false;
    enum stop_risk risk = stop_risk_of(&thread->behaviour, thread->tid);
    if (risk == RISK_NONE || (risk == RISK_UNKNOWN && is_preempted))
        return true;
    visitor->totals.risky[risk]++;
    return false;
}

static int open_memory(const struct visitor *visitor) {
    struct sampler *sampler = visitor->sampler;
    return memory_open(sampler->memory, sampler->thread->tid, &sampler->process->mappings);
}

static void release(struct visitor *visitor) {
    struct thread *thread = visitor->sampler->thread;
    struct system_call call;
    if (system_call_get(thread->tid, &call))
        stop_risk_note_call(&thread->behaviour, thread->tid, &call);
    stop_release(thread->tid);
    visitor->totals.stopped++;
    visitor->totals.paused += STOP_COST;
}

static struct visit_result visit_by_stop(struct visitor *visitor) {
    struct sampler *sampler = visitor->sampler;
    struct visit_result result = {.ticks = 1};
    enum stop_outcome outcome = stop_thread(sampler->thread->tid);
    if (outcome == THREAD_DENIED)
        return (struct visit_result){.ticks = 1, .denial = errno};
    if (outcome == THREAD_STOPPED && !(result.denial = open_memory(visitor))) {
        enum origin origin = emulator_load(sampler->emulator, sampler->memory);
        if (origin == ORIGIN_PROGRAM)
            sampler_keep(sampler, sampler_look_ahead(sampler));
        visitor->totals.foreign += origin == ORIGIN_FOREIGN;
    }
    release(visitor);
    return result;
}

static bool points_to_itself(struct memory *memory, uint64_t address) {
    uint64_t value;
    return address && memory_load(memory, address, &value, sizeof(value)) && value == address;
}

// The ABI has a thread pointer point to itself. The C library keeps the head of the thread's list
// of robust mutexes a little way above it, and the kernel tells where that is.
static uint64_t find_thread_pointer(struct memory *memory, uint64_t last_seen) {
    enum { ALIGNMENT = 64, MOST_DISTANCE = 1024 };
    uint64_t head, size;
    if (points_to_itself(memory, last_seen))
        return last_seen;
    if (syscall(SYS_get_robust_list, memory->tid, &head, &size) != 0 || !head)
        return 0;
    for (uint64_t at = align_down(head - 1, ALIGNMENT); head - at < MOST_DISTANCE; at -= ALIGNMENT)
        if (points_to_itself(memory, at))
            return at;
    return 0;
}

static void look_ahead_from_tick(struct visitor *visitor, const struct timer_news *news) {
    struct sampler *sampler = visitor->sampler;
    struct thread *thread = sampler->thread;
    memory_reset(sampler->memory);
    emulator_load_sampled(sampler->emulator, sampler->memory, news->registers,
                          find_thread_pointer(sampler->memory, thread->thread_pointer));
    // The kernel returns with interrupts off, so ticks that were due there pile up on this one spot.
    if (emulator_follows_system_call(sampler->emulator))
        return;
    sampler->watch = thread->timer;
    enum stop stop = sampler_look_ahead(sampler);
    sampler->watch = NULL;
    bool can_stop =
        stop == STOP_UNKNOWN_REGISTER && may_stop(visitor, true) && !timer_has_news(thread->timer);
    enum stop_outcome outcome = can_stop ? stop_thread(thread->tid) : THREAD_DENIED;
    if (outcome == THREAD_STOPPED && emulator_complete(sampler->emulator))
        stop = sampler_look_further(sampler);
    if (outcome != THREAD_DENIED)
        release(visitor);
    sampler_keep(sampler, stop);
}

// A visit by preemption, in progress. Ticks are numbered from 1.
struct watch {
    uint64_t period;
    double load;           // the part of the time for which the thread is expected to run
    uint64_t wanted, last; // how many ticks, and the number of the last, with retries
    uint64_t elapsed;      // of the thread's time
    uint64_t slept;
    unsigned user_ticks, held;
};

static uint64_t ticks_passed(const struct watch *watch) {
    return (watch->elapsed + watch->period / 2) / watch->period;
}

static void take_tick(struct visitor *visitor, struct watch *watch, const struct timer_news *news) {
    bool is_held = news->is_preempted && !news->is_foreign;
    if (is_held)
        look_ahead_from_tick(visitor, news);
    visitor->totals.foreign += news->is_foreign;
    visitor->totals.preempted += is_held;
    visitor->totals.escaped += !is_held;
    watch->held += is_held;
    watch->user_ticks += news->user_ticks;
    watch->last += !is_held && watch->last < watch->wanted + MOST_RETRIES;
    affinity_join(&visitor->affinity, news->processor);
}

// False if the thread has ended or called exec.
static bool watch_thread(struct visitor *visitor, struct watch *watch) {
    struct timer *timer = visitor->sampler->thread->timer;
    for (uint64_t deadline = clock_now() + MOST_WAIT; ticks_passed(watch) < watch->last &&
                                                      watch->slept < MOST_SLEEP &&
                                                      clock_now() < deadline;) {
        struct timer_news news;
        uint64_t start = clock_now(), before = watch->elapsed;
        uint64_t left = watch->last * watch->period + watch->period / 4 - watch->elapsed;
        timer_wait(timer, max_u64((uint64_t)((double)left / watch->load), watch->slept), &news);
        if (news.has_ended)
            return false;
        watch->elapsed = news.elapsed;
        bool has_slept = news.is_asleep && news.elapsed == before;
        watch->slept = has_slept ? watch->slept + clock_now() - start : 0;
        if (news.user_ticks)
            take_tick(visitor, watch, &news);
        visitor->totals.paused += SWITCH_COST;
    }
    return true;
}

static struct watch plan_watch(const struct thread *thread, double jitter) {
    struct watch watch = {
        .period = SHORTEST_TICK + (uint64_t)(jitter * (LONGEST_TICK - SHORTEST_TICK)),
        .load = thread->activity.naps ? fmax(thread->activity.load, 0.01) : 1,
    };
    double affordable = thread->tick_cost ? VISIT_COST / thread->tick_cost : 0;
    double timely = watch.load * MOST_WAIT / 2 / (double)watch.period;
    watch.wanted = watch.last = 1 + (uint64_t)fmin(affordable, timely);
    return watch;
}

static struct visit_result visit_by_preemption(struct visitor *visitor, int processor,
                                               double jitter) {
    struct thread *thread = visitor->sampler->thread;
    struct watch watch = plan_watch(thread, jitter);
    affinity_join(&visitor->affinity, processor);
    // In this order, any exec either precedes the view of memory or is in the timer's log.
    timer_start(thread->timer, watch.period);
    struct visit_result result = {.ticks = watch.wanted, .denial = open_memory(visitor)};
    bool is_alive = !result.denial && watch_thread(visitor, &watch);
    timer_stop(thread->timer);
    affinity_leave(&visitor->affinity);
    uint64_t ticks = min_u64(ticks_passed(&watch), watch.last);
    visitor->totals.paused += ticks * TICK_COST;
    if (watch.user_ticks)
        thread->missed_visits = watch.held ? 0 : thread->missed_visits + 1;
    if (!is_alive)
        timer_close(TAKE(thread->timer));
    return result;
}

struct visit_result visit_thread(struct visitor *visitor, int processor, double jitter) {
    struct thread *thread = visitor->sampler->thread;
    // One that has been given up on is still tried now and then.
    bool is_stubborn = visit_has_given_up(thread) && jitter * MISSES_TO_GIVE_UP > 1;
    bool preempts = visitor->has_timers && !(is_stubborn && visitor->may_stop);
    int denial = preempts && !thread->timer ? timer_open(thread->tid, &thread->timer) : 0;
    if (denial || (!preempts && !may_stop(visitor, false)))
        return (struct visit_result){.ticks = 1, .denial = denial};
    uint64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID), paused = visitor->totals.paused;
    struct visit_result result =
        preempts ? visit_by_preemption(visitor, processor, jitter) : visit_by_stop(visitor);
    uint64_t spent = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
    visitor->totals.own_time += spent;
    visitor->totals.paused += spent;
    double tick_cost = (double)(visitor->totals.paused - paused) / result.ticks;
    thread->tick_cost +=
        (tick_cost - thread->tick_cost) / (thread->tick_cost ? REMEMBERED_VISITS : 1);
    return result;
}
