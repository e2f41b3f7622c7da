// The recorder's loop. At random times it visits the threads that are on a processor just then, which
// samples them in proportion to their time there.
#include "record/recorder.h"

#include "record/clock.h"
#include "record/host/permission.h"
#include "record/job.h"
#include "record/pacer.h"
#include "record/pause/stop.h"
#include "support/workers.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_SLEEP = 100 * MILLISECOND };

// Records are written once there are this many bytes of them, or when they are this old.
enum { FLUSH_BYTES = 64 << 10, FLUSH_TIME = 50 * MILLISECOND };

// A thread that is just exiting, or calling exec, is out of reach for a moment too.
enum { DENIALS_TO_WARN = 3, DENIED_TIME_TO_WARN = 100 * MILLISECOND };

// The most of one processor that the recorder uses, as a multiple of the overhead.
enum { OWN_TIME_RATIO = 8 };

// Waking the recorder costs the thread that it displaces about this much.
enum { WAKING_COST = 10 * MICROSECOND };

// A tight loop yields records far faster than it uses up time, and they all have to be converted.
// So a burst counts as a pause of at least this many nanoseconds for each byte before compression.
enum { BYTE_COST = 1 };

struct recorder {
    const struct record_options *options;
    struct record_result *result;
    struct warnings *warnings;
    struct perf_writer *writer;
    struct sampler sampler;
    struct visitor visitor;
    struct process_tree tree;
    struct pacer pacer;
    struct job job;
    sigset_t awaited;
    unsigned own_processors, all_processors;
    uint64_t period; // that the current round stands for
    uint64_t flushed_at;
    uint8_t crowded_rounds; // a bit for each of the last, if no processor was spare
    uint64_t next_check;    // the number of bursts at which to ask whether there is enough
    struct error *failure;  // which ended the sampling
    bool is_done;           // with sampling
    bool was_told_to_end;
};

static void recorder_deinit(struct recorder *recorder) {
    job_deinit(&recorder->job);
    process_tree_deinit(&recorder->tree);
    sampler_deinit(&recorder->sampler);
    perf_writer_close(recorder->writer);
}

static void handle_children(struct recorder *recorder) {
    const int any_change = WEXITED | WSTOPPED | WCONTINUED | WNOHANG | __WALL;
    for (;;) {
        siginfo_t change = {0};
        if (waitid(P_ALL, 0, &change, any_change | WNOWAIT) != 0 || !change.si_pid)
            return;
        pid_t pid = change.si_pid;
        if (change.si_code == CLD_TRAPPED)
            stop_release(pid);
        else if (waitid(P_PID, pid, &change, any_change) != 0 || !change.si_pid)
            continue;
        else if (pid == recorder->job.pid)
            job_note_change(&recorder->job, &change);
    }
}

// The kernel tells of the recorder's own children, and of its own failed writes.
static bool is_own_business(const siginfo_t *info) {
    return (info->si_signo == SIGCHLD && info->si_code > 0) ||
           (info->si_code == SI_USER && info->si_pid == getpid());
}

// Waits until the deadline or for one signal.
static void handle_signal(struct recorder *recorder, uint64_t deadline) {
    struct timespec span = clock_until(deadline);
    siginfo_t info;
    int signal = sigtimedwait(&recorder->awaited, &info, &span);
    if (signal == SIGCHLD)
        handle_children(recorder);
    if (signal < 0 || is_own_business(&info))
        return;
    if (recorder->options->command && !recorder->job.has_ended)
        job_relay(&recorder->job, &info);
    else if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT)
        recorder->was_told_to_end = true;
}

static void note_denial(struct recorder *recorder, struct process *process,
                        const struct thread *thread, int code) {
    if (code == ENOMEM || code == EMFILE)
        process_tree_close_timers(&recorder->tree);
    if (code != EPERM && code != EACCES) {
        process->denials = 0;
        return;
    }
    if (!process->denials++)
        process->first_denied_at = clock_now();
    if (process->denials >= DENIALS_TO_WARN && !process->has_warned &&
        clock_now() - process->first_denied_at >= DENIED_TIME_TO_WARN) {
        process->has_warned = true;
        warnings_add(recorder->warnings, error_wrap(permission_explain(thread->tid, code),
                                                    "cannot record %s", thread->name));
    }
}

static void visit(struct recorder *recorder, struct process *process, struct thread *thread,
                  const struct task_stat *stat) {
    sampler_begin(&recorder->sampler, process, thread, stat);
    struct visit_result result =
        visit_thread(&recorder->visitor, stat->processor, pacer_draw(&recorder->pacer));
    note_denial(recorder, process, thread, result.denial);
    uint64_t tick_time = recorder->period / result.ticks;
    process->kernel_time +=
        activity_kernel_time(&thread->activity, stat, recorder->sampler.kept * tick_time);
    sampler_write(&recorder->sampler, tick_time);
    handle_signal(recorder, 0); // a round can be long
}

// Returns the chance that the thread was visited.
static double sample_thread(struct recorder *recorder, struct process *process,
                            struct thread *thread) {
    struct thread_load *thread_load = &recorder->tree.thread_load;
    struct task_stat stat;
    if (!activity_update(&thread->activity, thread_load, process->pid, thread->tid) ||
        !proc_task_stat(process->pid, thread->tid, &stat))
        return 0;
    if (recorder->visitor.may_stop)
        stop_risk_observe(&thread->behaviour, process->pid, thread->tid, &stat);
    double chance = activity_chance(&thread->activity, thread_load, stat.state == 'R',
                                    recorder->visitor.has_timers && !visit_has_given_up(thread));
    if (pacer_draw(&recorder->pacer) < chance)
        visit(recorder, process, thread, &stat);
    return chance;
}

// The totals count only what has reached the file.
static void flush(struct recorder *recorder) {
    struct record_result *result = recorder->result;
    recorder->failure = perf_writer_flush(recorder->writer);
    recorder->flushed_at = clock_now();
    result->is_full = perf_writer_status(recorder->writer).is_full;
    recorder->is_done = recorder->failure || result->is_full;
    if (recorder->is_done)
        return;
    result->totals = recorder->sampler.totals;
    if (recorder->options->until_enough && result->totals.bursts >= recorder->next_check) {
        recorder->next_check = result->totals.bursts + result->totals.bursts / 4;
        recorder->is_done = coverage_assess(&recorder->sampler.coverage).sufficiency.is_enough;
    }
}

struct round {
    unsigned running; // threads
    double shares;    // theirs, summed
    uint64_t paused, own_time, bytes;
};

// Threads may wait for each other, so every pause is taken to delay the whole program. So is the
// recorder's other work, when there is no processor to spare for it.
static void charge_round(struct recorder *recorder, struct round round) {
    // Threads that take turns are seldom all running at once, so one such moment counts for a while.
    recorder->crowded_rounds =
        recorder->crowded_rounds << 1 | (round.running >= recorder->own_processors ||
                                         recorder->tree.others_running >= recorder->all_processors);
    uint64_t cost = recorder->crowded_rounds
                        ? round.paused + round.own_time + WAKING_COST
                        : max_u64(round.paused, round.own_time / OWN_TIME_RATIO);
    cost = max_u64(cost, round.bytes * BYTE_COST);
    // This round stands also for those in which every thread was left waiting for a processor.
    if (round.running && round.shares < 1)
        cost = (uint64_t)((double)cost * round.shares);
    if (round.paused || (double)cost > recorder->pacer.mean_cost)
        pacer_charge(&recorder->pacer, cost);
}

static struct round measure(const struct recorder *recorder) {
    const struct visit_totals *visits = &recorder->visitor.totals;
    return (struct round){
        .paused = visits->paused,
        .own_time = clock_read(CLOCK_THREAD_CPUTIME_ID) - visits->own_time,
        .bytes = perf_writer_status(recorder->writer).record_bytes,
    };
}

static void sample_round(struct recorder *recorder) {
    struct round before = measure(recorder), round = {0};
    uint64_t now = clock_now();
    process_tree_update(&recorder->tree);
    VECTOR_FOR_EACH (process, &recorder->tree.processes)
        VECTOR_FOR_EACH (thread, &process->threads) {
            double share = sample_thread(recorder, process, thread);
            round.running += share > 0;
            round.shares += share;
        }
    uint64_t pending = perf_writer_status(recorder->writer).pending_bytes;
    if (pending >= FLUSH_BYTES || (pending && now - recorder->flushed_at >= FLUSH_TIME))
        flush(recorder);
    struct round after = measure(recorder);
    round.paused = after.paused - before.paused;
    round.own_time = after.own_time - before.own_time;
    round.bytes = after.bytes - before.bytes;
    charge_round(recorder, round);
}

static bool has_living_thread(const struct process_tree *tree, pid_t pid) {
    const struct process *process = process_tree_process(tree, pid);
    struct task_stat stat;
    for (size_t i = 0; process && i < process->threads.count; i++)
        if (proc_task_stat(pid, process->threads.items[i].tid, &stat) && stat.state != 'Z')
            return true;
    return false;
}

static bool is_over(struct recorder *recorder, uint64_t end) {
    struct process_tree *tree = &recorder->tree;
    if (recorder->options->command)
        return recorder->job.has_ended;
    if (recorder->was_told_to_end || recorder->is_done || clock_now() >= end)
        return true;
    if (has_living_thread(tree, tree->root))
        return false;
    tree->updated_at = 0; // its only threads may be new ones
    process_tree_update(tree);
    return !has_living_thread(tree, tree->root);
}

static void run(struct recorder *recorder) {
    double duration = recorder->options->duration;
    uint64_t end = duration > 0 ? clock_now() + (uint64_t)(duration * SECOND) : UINT64_MAX;
    uint64_t next_round = clock_now() + pacer_next_delay(&recorder->pacer), round_time = 0;
    for (uint64_t now; now = clock_now(), !is_over(recorder, end);) {
        if (recorder->is_done) {
            process_tree_close_timers(&recorder->tree);
            next_round = UINT64_MAX;
        } else if (now >= next_round) {
            recorder->period = max_u64(pacer_period(&recorder->pacer), round_time);
            sample_round(recorder);
            round_time = clock_now() - now;
            handle_children(recorder); // waiting for a stop takes SIGCHLD
            next_round = now + pacer_next_delay(&recorder->pacer);
        }
        if (recorder->job.stopped_by)
            job_stop(&recorder->job);
        else if (!recorder->job.has_ended)
            handle_signal(recorder, min_u64(min_u64(next_round, end), now + LONGEST_SLEEP));
    }
}

static struct error *find_process(struct recorder *recorder, pid_t id) {
    TRY(error_wrap(permission_check_children(), "cannot record process %d", id));
    pid_t pid = (pid_t)proc_status_number(id, "Tgid:");
    recorder->tree =
        (struct process_tree){.root = pid, .includes_root = true, .outsider = getpid()};
    if (pid)
        process_tree_update(&recorder->tree);
    if (!has_living_thread(&recorder->tree, pid))
        return error_hint(error_new("no process has ID %d", id),
                          "find the program's ID with pgrep, or start it with `hearth record -- "
                          "COMMAND`");
    return error_wrap(permission_check_process(pid), "cannot record process %d", id);
}

static struct error *start_command(struct recorder *recorder, const struct signal_state *signals) {
    char *const *command = recorder->options->command;
    TRY(error_wrap(permission_check_children(), "cannot record %s", command[0]));
    recorder->tree = (struct process_tree){.root = getpid()};
    return job_start(&recorder->job, command, signals);
}

static struct error *choose_method(struct recorder *recorder) {
    struct visitor *visitor = &recorder->visitor;
    *visitor = (struct visitor){.sampler = &recorder->sampler,
                                .has_timers = visit_can_preempt(),
                                .may_stop = !recorder->options->never_stop};
    if (visitor->has_timers || visitor->may_stop)
        return NULL;
    return error_hint(error_new("--never-stop needs perf events, which are denied here"),
                      "`hearth doctor` says how to allow them");
}

// Not sooner, or the command would inherit all this.
static void prepare_self(struct recorder *recorder) {
    struct rlimit files; // each busy thread has a timer
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    affinity_init(&recorder->visitor.affinity);
}

struct error *record(const struct record_options *options, struct record_result *result,
                     struct warnings *warnings) {
    SCOPED(recorder_deinit) struct recorder recorder = {
        .options = options,
        .result = result,
        .warnings = warnings,
        .pacer = pacer_make(options->overhead, hash_u64(clock_now())),
        .job = {.witness = -1, .status = W_EXITCODE(EXIT_FAILURE, 0)},
        .own_processors = workers_count(0),
        .all_processors = sysconf(_SC_NPROCESSORS_ONLN),
    };
    *result = (struct record_result){.status = recorder.job.status};
    TRY(perf_writer_open(options->output, options->with_callers, options->most_bytes,
                         &recorder.writer));
    TRY(sampler_init(&recorder.sampler, recorder.writer, options->with_callers));
    TRY(choose_method(&recorder));
    struct signal_state signals;
    signals_take_over(&signals, &recorder.awaited);
    struct error *err = options->command ? start_command(&recorder, &signals)
                                         : find_process(&recorder, options->pid);
    result->status = recorder.job.status;
    TRY(err);

    uint64_t start = clock_now();
    prepare_self(&recorder);
    recorder.failure = perf_writer_begin(recorder.writer);
    recorder.is_done = recorder.failure;
    run(&recorder);
    if (!recorder.is_done)
        flush(&recorder);
    if (!recorder.failure)
        recorder.failure = perf_writer_finish(recorder.writer);
    result->status =
        options->command ? recorder.job.status : W_EXITCODE(recorder.failure != NULL, 0);
    result->has_output = true;
    result->visits = recorder.visitor.totals;
    result->coverage = coverage_assess(&recorder.sampler.coverage);
    result->bytes = perf_writer_status(recorder.writer).file_bytes;
    result->elapsed = clock_now() - start;
    return recorder.failure;
}
