#include "hearth/command.h"
#include "record/clock.h"
#include "record/job.h"
#include "record/recorder.h"
#include "support/text/quote.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

enum {
    OPTION_OVERHEAD = OPTION_LONG_ONLY,
    OPTION_DURATION,
    OPTION_MAX_SIZE,
    OPTION_UNTIL_ENOUGH,
    OPTION_NEVER_STOP
};

enum { DEFAULT_OVERHEAD = 2, MOST_SUGGESTED_OVERHEAD = 50, LEAST_MAX_SIZE = 4096 };

static void print_count(uint64_t count, const char *noun, const char *rest) {
    if (count)
        fprintf(stderr, "%10" PRIu64 " %s%s %s\n", count, noun, plural(count), rest);
}

static void print_details(const struct record_result *result) {
    static const char *const stop_names[STOP_COUNT] = {
        [STOP_FULL_LENGTH] = "reached full length",
        [STOP_SYSTEM_CALL] = "ended at a system call",
        [STOP_UNKNOWN_VALUE] = "ended at a value that cannot be foreseen",
        [STOP_UNKNOWN_REGISTER] = "ended at a register that only a stop would show",
        [STOP_UNSUPPORTED] = "ended at an unsupported instruction",
        [STOP_MEMORY] = "ended at memory that cannot be copied",
        [STOP_FAULT] = "ended at a fault",
        [STOP_THREAD_RAN] = "ended as the thread got a processor",
    };
    const struct visit_totals *visits = &result->visits;
    for (enum stop stop = STOP_FULL_LENGTH; stop < STOP_COUNT; stop++)
        print_count(result->totals.stops[stop], "burst", stop_names[stop]);
    print_count(visits->preempted, "pause", "by preemption");
    print_count(visits->escaped, "tick", "failed to preempt the thread");
    print_count(visits->stopped, "stop", "with ptrace");
    fprintf(stderr, "%10.3f ms of pauses in %.3f s\n", (double)visits->paused / MILLISECOND,
            (double)result->elapsed / SECOND);
}

static void print_verdict(const struct record_options *options,
                          const struct record_result *result) {
    if (result->coverage.sufficiency.is_enough) {
        fputs("enough for a good profile", stderr);
        return;
    }
    if (result->coverage.lacks_line_tables) {
        fputs("but the hot code has no line tables: build all of it with $(hearth flags --record)",
              stderr);
        return;
    }
    double factor = ceil(result->coverage.sufficiency.shortfall);
    double overhead = ceil(100 * options->overhead * factor);
    fprintf(stderr, "too few for a good profile: record %.0f times as long", factor);
    if (result->is_full)
        fputs(", with a larger --max-size", stderr);
    else if (overhead <= MOST_SUGGESTED_OVERHEAD)
        fprintf(stderr, " or with --overhead %.0f", overhead);
}

static void print_summary(const struct record_options *options,
                          const struct record_result *result) {
    const struct sampler_totals *totals = &result->totals;
    SCOPED(freep) char *path =
        xasprintf("%s%s", *options->output == '-' ? "./" : "", options->output);
    SCOPED(freep) char *output = quote_for_typing(path);
    if (result->is_full)
        fputs("recording ended at --max-size\n", stderr);
    fprintf(stderr,
            "recorded %" PRIu64 " branches and %" PRIu64 " data accesses in %" PRIu64
            " burst%s (%.1f MB), ",
            totals->branches, totals->accesses, totals->bursts, plural(totals->bursts),
            (double)result->bytes / 1e6);
    print_verdict(options, result);
    fprintf(stderr, "; next: hearth convert %s -o app.prof\n", output);
}

static struct error *explain_no_samples(const struct record_options *options,
                                        const struct record_result *result) {
    struct error *warning = error_new("%s has no samples", options->output);
    if (result->is_full)
        return error_hint(warning, "one burst is larger than --max-size; raise it");
    if (result->visits.foreign)
        return error_hint(warning, "only %s code can be recorded; use perf for 32-bit programs",
                          host_machine.name);
    return error_hint(warning, "the program was never seen running: give it more work, or raise "
                               "--overhead");
}

// Each of these is one burst that is missing or cut short.
static struct error *explain_gaps(const struct record_options *options,
                                  const struct record_result *result) {
    const uint64_t *risky = result->visits.risky;
    uint64_t cut = result->totals.stops[STOP_UNKNOWN_REGISTER];
    bool has_timers = result->visits.preempted;
    uint64_t lost = has_timers ? cut : risky[RISK_SANDBOX] + risky[RISK_BULK_DATA];
    uint64_t all = result->totals.bursts + (has_timers ? 0 : lost);
    if (4 * lost <= all)
        return NULL;
    const char *cause = options->never_stop ? "--never-stop forbids stopping threads"
                        : risky[RISK_SANDBOX] > risky[RISK_BULK_DATA]
                            ? "sandboxed threads are never stopped"
                            : "threads that move bulk data are never stopped";
    struct error *warning = error_new(
        "%" PRIu64 "%% of the bursts are missing or cut short, since %s", 100 * lost / all, cause);
    if (has_timers)
        return error_hint(warning, "floating-point and vector code is undercounted; record a run "
                                   "where that does not hold, or add samples from perf");
    return error_hint(warning,
                      "allow perf events, as `hearth doctor` shows; then no stop is needed");
}

static int record_and_report(const struct record_options *options, bool is_verbose) {
    struct warnings warnings = {0};
    struct record_result result;
    struct error *err = record(options, &result, &warnings);
    struct error *gaps = explain_gaps(options, &result);
    if (gaps)
        warnings_add(&warnings, gaps);
    if (result.has_output && !result.totals.samples && !err && !warnings.count)
        warnings_add(&warnings, explain_no_samples(options, &result));
    if (result.totals.samples)
        err = error_hint(err, "recording ended early; what was written until then converts");
    diagnose_warnings(&warnings);
    diagnose(err);
    if (result.has_output && is_verbose)
        print_details(&result);
    if (result.totals.samples)
        print_summary(options, &result);
    job_exit_like(result.status);
}

static int run(struct arguments *arguments) {
    struct record_options options = {
        .output = "perf.data", .overhead = DEFAULT_OVERHEAD / 100.0, .most_bytes = UINT64_MAX};
    bool is_verbose = false;
    for (int key; (key = arguments_next(arguments));) {
        if (key == 'o')
            options.output = arguments->value;
        else if (key == 'p')
            options.pid = (pid_t)arguments_integer(arguments, 1, INT_MAX);
        else if (key == 'g')
            options.with_callers = true;
        else if (key == 'v')
            is_verbose = true;
        else if (key == OPTION_UNTIL_ENOUGH)
            options.until_enough = true;
        else if (key == OPTION_NEVER_STOP)
            options.never_stop = true;
        else if (key == OPTION_MAX_SIZE)
            options.most_bytes = arguments_size(arguments, LEAST_MAX_SIZE);
        else if (key == OPTION_OVERHEAD)
            options.overhead = arguments_real(arguments, 0.001, 100) / 100;
        else
            options.duration = arguments_real(arguments, 0.001, 1e9);
    }
    if (arguments->operand_count)
        options.command = arguments->operands;
    if (!options.command && !options.pid)
        usage_error(arguments, "nothing to record: give a command after --, or -p PID");
    if (options.command && options.pid)
        usage_error(arguments, "give a command or -p PID, not both");
    if (options.command && options.duration > 0)
        usage_error(arguments, "--duration needs -p PID; a command is recorded until it ends");
    return record_and_report(&options, is_verbose);
}

const struct command record_command = {
    .name = "record",
    .summary = "sample a program's branches and data accesses, on any machine",
    .usage = "[OPTION]... (-- COMMAND... | -p PID [--duration SECONDS])",
    .description =
        "Records branch stacks and data accesses of a program, its threads and its descendants, "
        "and writes them as perf.data. Needs no hardware counters, no perf and no root: it pauses "
        "a thread now and then, and works out what that thread is about to do. The exit status is "
        "the command's.",
    .options =
        (const struct command_option[]){
            {'o', "output", "FILE", "write the recording here (default: perf.data)"},
            {OPTION_OVERHEAD, "overhead", "PERCENT",
             "slow the program by at most this (default: 2)"},
            {'p', "pid", "PID", "record a running process, until it ends or until Ctrl-C"},
            {OPTION_DURATION, "duration", "SECONDS", "with -p, stop recording after this long"},
            {OPTION_UNTIL_ENOUGH, "until-enough", NULL,
             "stop recording once there is enough for a good profile; the program runs on"},
            {OPTION_MAX_SIZE, "max-size", "SIZE",
             "stop recording before the file passes SIZE, such as 50M; the program runs on"},
            {OPTION_NEVER_STOP, "never-stop", NULL,
             "never use ptrace on a thread, at the cost of some floating-point and vector code"},
            {'g', "call-graph", NULL, "record call stacks too, for context-sensitive profiles"},
            {'v', "verbose", NULL, "say how bursts ended and how long the pauses took"},
            {0},
        },
    .stops_at_operand = true,
    .run = run,
};
