// The recorder's loop. At random times it pauses each thread that is running just then, which
// samples threads in proportion to their time on a processor.
#include "record/recorder.h"

#include "record/clock.h"
#include "record/job.h"
#include "record/pacer.h"
#include "record/pause.h"
#include "record/permission.h"
#include "support/workers.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

// A thread that takes longer to stop is in the kernel or in a queue. Others need not wait for it.
enum { USUAL_STOP_TIME = 2 * MILLISECOND };

// Stopping and waking cost a thread about this much beyond what the recorder can time.
enum { UNSEEN_COST = 40 * MICROSECOND };

enum { RELEASE_TIME = SECOND, LONGEST_SLEEP = 100 * MILLISECOND };

// Attaching also fails now and then to a thread that is just exiting.
enum { DENIALS_TO_WARN = 3 };

// The most of one processor that the recorder uses, as a multiple of the overhead.
enum { OWN_TIME_RATIO = 8 };

// A tight loop fills the file far faster than it uses up time. So a burst counts as a pause of at
// least this many nanoseconds a byte, which is at most 5 MB a second for each percent of overhead.
enum { BYTE_COST = 2 };

struct recorder {
    const struct record_options *options;
    struct warnings *warnings;
    struct perf_writer *writer;
    struct sampler sampler;
    struct family family;
    struct pacer pacer;
    struct job job;
    sigset_t awaited;
    unsigned processors;
    VECTOR(struct pause) pauses; // the threads that are attached
    struct u64_map denials;      // in a row, by process
    uint64_t period;             // that the current round stands for
    uint64_t paused, charged;    // the time of all pauses, and of those that the pacer knows of
    struct error *failure;       // which ended the sampling
    bool was_told_to_end;
};

static void recorder_deinit(struct recorder *recorder) {
    VECTOR_FOR_EACH (pause, &recorder->pauses)
        pause_deinit(pause);
    vector_deinit(&recorder->pauses);
    u64_map_deinit(&recorder->denials);
    job_deinit(&recorder->job);
    family_deinit(&recorder->family);
    sampler_deinit(&recorder->sampler);
    perf_writer_close(recorder->writer);
}

static struct pause *find_pause(const struct recorder *recorder, pid_t tid) {
    VECTOR_FOR_EACH (pause, &recorder->pauses)
        if (pause->tid == tid)
            return pause;
    return NULL;
}

static void forget_pause(struct recorder *recorder, struct pause *pause) {
    if (!pause)
        return;
    pause_deinit(pause);
    *pause = recorder->pauses.items[--recorder->pauses.count];
}

// A thread that calls exec takes over its process's ID, even while attached.
static struct pause *adopt_pause(struct recorder *recorder, pid_t pid) {
    VECTOR_FOR_EACH (pause, &recorder->pauses)
        if (pause->pid == pid && tgkill(pid, pause->tid, 0) != 0) {
            forget_pause(recorder, pause);
            break;
        }
    VECTOR_PUSH(&recorder->pauses, (struct pause){.pid = pid, .tid = pid});
    return VECTOR_LAST(&recorder->pauses);
}

static void handle_stop(struct recorder *recorder, pid_t tid, int status) {
    uint64_t start = clock_now();
    struct pause *pause = find_pause(recorder, tid);
    if (!pause)
        pause = adopt_pause(recorder, tid);
    struct process *process = family_process(&recorder->family, pause->pid);
    struct thread *thread = process ? process_thread(process, tid) : NULL;
    bool has_begun = pause_has_begun(pause, status);
    bool has_burst = has_begun && thread && !recorder->failure &&
                     sampler_look_ahead(&recorder->sampler, process, tid);
    if (has_begun)
        recorder->paused += clock_now() - start + UNSEEN_COST;
    if (pause_resume(pause, status))
        forget_pause(recorder, pause);
    if (has_burst)
        recorder->failure = sampler_write(&recorder->sampler, process, thread, recorder->period);
}

static void handle_children(struct recorder *recorder) {
    for (;;) {
        siginfo_t change = {0};
        if (waitid(P_ALL, 0, &change, WEXITED | WSTOPPED | WCONTINUED | WNOHANG | __WALL) != 0 ||
            !change.si_pid)
            return;
        if (change.si_code == CLD_TRAPPED) {
            handle_stop(recorder, change.si_pid, change.si_status);
            continue;
        }
        if (change.si_code != CLD_STOPPED && change.si_code != CLD_CONTINUED)
            forget_pause(recorder, find_pause(recorder, change.si_pid));
        if (change.si_pid == recorder->job.pid)
            job_note_change(&recorder->job, &change);
    }
}

// Handles one signal, or returns false at the deadline.
static bool handle_signal(struct recorder *recorder, uint64_t deadline) {
    struct timespec span = clock_span(deadline - min_u64(deadline, clock_now()));
    siginfo_t info;
    int signal = sigtimedwait(&recorder->awaited, &info, &span);
    if (signal < 0)
        return errno == EINTR;
    if (signal == SIGCHLD)
        handle_children(recorder);
    else if (info.si_code == SI_USER && info.si_pid == getpid())
        return true; // SIGXFSZ or SIGPIPE, for a write of the recorder's own
    else if (recorder->options->command && !recorder->job.has_ended)
        job_relay(&recorder->job, signal);
    else if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT)
        recorder->was_told_to_end = true;
    return true;
}

static void await_release(struct recorder *recorder) {
    uint64_t deadline = clock_now() + RELEASE_TIME;
    while (recorder->pauses.count && handle_signal(recorder, deadline))
        continue;
}

static void release_all(struct recorder *recorder) {
    await_release(recorder);
    VECTOR_FOR_EACH (pause, &recorder->pauses)
        pause_cancel(pause);
    await_release(recorder);
}

static void note_attempt(struct recorder *recorder, pid_t pid, const struct thread *thread,
                         int code) {
    if (!code && !u64_map_find(&recorder->denials, pid))
        return;
    uint64_t *denials = u64_map_slot(&recorder->denials, pid);
    *denials = code ? *denials + 1 : 0;
    if (*denials == DENIALS_TO_WARN)
        warnings_add(recorder->warnings, error_wrap(permission_explain(thread->tid, code),
                                                    "cannot record %s", thread->name));
}

static void pause_thread(struct recorder *recorder, pid_t pid, const struct thread *thread) {
    struct pause pause = {.pid = pid, .tid = thread->tid};
    int code = pause_request(&pause);
    if (code != ESRCH)
        note_attempt(recorder, pid, thread, code);
    if (code)
        return;
    VECTOR_PUSH(&recorder->pauses, pause);
    for (const struct pause *open; (open = find_pause(recorder, pause.tid)) && !open->is_finishing;)
        if (!handle_signal(recorder, pause.requested_at + USUAL_STOP_TIME))
            break;
}

// Returns the thread's share of a processor, which is the chance that it is paused.
static double sample_thread(struct recorder *recorder, pid_t pid, struct thread *thread) {
    struct task_stat stat;
    if (!proc_task_stat(pid, thread->tid, &stat) || stat.state != 'R')
        return 0;
    memcpy(thread->name, stat.name, sizeof(thread->name));
    double share = family_processor_share(&recorder->family, pid, thread);
    if (!find_pause(recorder, thread->tid) && pacer_chance(&recorder->pacer, share))
        pause_thread(recorder, pid, thread);
    return share;
}

struct round {
    unsigned running; // threads
    double shares;    // theirs, summed
    uint64_t own_time, bytes;
};

// Threads may wait for each other, so every pause is taken to delay the whole program. So is the
// recorder's other work, when there is no processor to spare for it.
static void charge_round(struct recorder *recorder, struct round round) {
    uint64_t own_cost = round.running >= recorder->processors ? round.own_time + UNSEEN_COST
                                                              : round.own_time / OWN_TIME_RATIO;
    uint64_t cost = max_u64(recorder->paused - recorder->charged, round.bytes * BYTE_COST);
    recorder->charged = recorder->paused;
    // This round stands also for those in which every thread was left waiting for a processor.
    if (round.running && round.shares < 1)
        cost = (uint64_t)((double)cost * round.shares);
    if (cost || (double)own_cost > recorder->pacer.mean_cost)
        pacer_charge(&recorder->pacer, max_u64(cost, own_cost));
}

static void sample_round(struct recorder *recorder) {
    uint64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID), size = perf_writer_size(recorder->writer);
    struct round round = {0};
    family_update(&recorder->family);
    VECTOR_FOR_EACH (process, &recorder->family.processes)
        VECTOR_FOR_EACH (thread, &process->threads) {
            double share = sample_thread(recorder, process->pid, thread);
            round.running += share > 0;
            round.shares += share;
        }
    round.own_time = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
    round.bytes = perf_writer_size(recorder->writer) - size;
    charge_round(recorder, round);
}

static bool has_living_thread(const struct family *family, pid_t pid) {
    const struct process *process = family_process(family, pid);
    struct task_stat stat;
    for (size_t i = 0; process && i < process->threads.count; i++)
        if (proc_task_stat(pid, process->threads.items[i].tid, &stat) && stat.state != 'Z')
            return true;
    return false;
}

static bool is_over(const struct recorder *recorder, uint64_t end) {
    if (recorder->options->command)
        return recorder->job.has_ended;
    return recorder->was_told_to_end || recorder->failure || clock_now() >= end ||
           !has_living_thread(&recorder->family, recorder->family.root);
}

static void run(struct recorder *recorder) {
    double duration = recorder->options->duration;
    uint64_t end = duration > 0 ? clock_now() + (uint64_t)(duration * SECOND) : UINT64_MAX;
    uint64_t next_round = 0;
    while (!is_over(recorder, end)) {
        if (!next_round) {
            recorder->period = pacer_period(&recorder->pacer);
            next_round = clock_now() + pacer_next_delay(&recorder->pacer);
        }
        if (clock_now() < next_round) {
            handle_signal(recorder, min_u64(min_u64(next_round, end), clock_now() + LONGEST_SLEEP));
        } else {
            if (!recorder->failure)
                sample_round(recorder);
            next_round = 0;
            handle_signal(recorder, 0);
        }
        if (job_should_stop(&recorder->job)) {
            release_all(recorder);
            job_stop(&recorder->job);
        }
    }
    release_all(recorder);
}

static struct error *find_process(struct recorder *recorder, pid_t id) {
    pid_t pid = (pid_t)proc_status_number(id, "Tgid:");
    recorder->family = (struct family){.root = pid, .includes_root = true, .outsider = getpid()};
    if (pid)
        family_update(&recorder->family);
    if (!has_living_thread(&recorder->family, pid))
        return error_hint(error_new("no process has ID %d", id),
                          "find the program's ID with pgrep, or start it with `hearth record -- "
                          "COMMAND`");
    return error_wrap(permission_check_process(pid), "cannot record process %d", id);
}

static struct error *start_command(struct recorder *recorder, const struct signal_state *signals) {
    char *const *command = recorder->options->command;
    TRY(error_wrap(permission_check_children(), "cannot record %s", command[0]));
    recorder->family = (struct family){.root = getpid()};
    return job_start(&recorder->job, command, signals);
}

struct error *record(const struct record_options *options, struct record_result *result,
                     struct warnings *warnings) {
    SCOPED(recorder_deinit) struct recorder recorder = {
        .options = options,
        .warnings = warnings,
        .pacer = pacer_make(options->overhead, hash_u64(clock_now())),
        .job = {.witness = -1, .status = W_EXITCODE(EXIT_FAILURE, 0)},
        .processors = workers_count(0),
    };
    *result = (struct record_result){.status = recorder.job.status};
    TRY(perf_writer_open(options->output, options->with_callers, &recorder.writer));
    TRY(sampler_init(&recorder.sampler, recorder.writer, options->with_callers));
    struct signal_state signals;
    signals_take_over(&signals, &recorder.awaited);
    struct error *err = options->command ? start_command(&recorder, &signals)
                                         : find_process(&recorder, options->pid);
    result->status = recorder.job.status;
    TRY(err);

    uint64_t start = clock_now();
    recorder.failure = perf_writer_begin(recorder.writer);
    run(&recorder);
    if (!recorder.failure)
        recorder.failure = perf_writer_finish(recorder.writer);
    *result = (struct record_result){
        .status = options->command ? recorder.job.status : W_EXITCODE(recorder.failure != NULL, 0),
        .has_output = true,
        .totals = recorder.sampler.totals,
        .bytes = perf_writer_size(recorder.writer),
        .elapsed = clock_now() - start,
        .paused = recorder.paused,
    };
    return recorder.failure;
}
