#include "hearth/command.h"
#include "record/clock.h"
#include "record/job.h"
#include "record/recorder.h"
#include "support/quote.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

enum { OPTION_OVERHEAD = OPTION_LONG_ONLY, OPTION_DURATION };

// With fewer bursts, two recordings of one run give visibly different profiles.
enum { ENOUGH_BURSTS = 150, DEFAULT_OVERHEAD = 2, MOST_SUGGESTED_OVERHEAD = 50 };

static void print_details(const struct record_result *result) {
    static const char *const stop_names[STOP_COUNT] = {
        [STOP_FULL_LENGTH] = "reached full length",
        [STOP_SYSTEM_CALL] = "ended at a system call",
        [STOP_UNKNOWN_VALUE] = "ended at a value that cannot be foreseen",
        [STOP_UNSUPPORTED] = "ended at an unsupported instruction",
        [STOP_MEMORY] = "ended at memory that cannot be copied",
        [STOP_FAULT] = "ended at a fault",
    };
    const struct sampler_totals *totals = &result->totals;
    for (enum stop stop = STOP_FULL_LENGTH; stop < STOP_COUNT; stop++)
        if (totals->stops[stop])
            fprintf(stderr, "%10" PRIu64 " burst%s %s\n", totals->stops[stop],
                    plural(totals->stops[stop]), stop_names[stop]);
    fprintf(stderr, "%10.3f ms of pauses in %.3f s\n", (double)result->paused / MILLISECOND,
            (double)result->elapsed / SECOND);
}

static void print_verdict(const struct record_options *options, uint64_t bursts) {
    if (bursts >= ENOUGH_BURSTS) {
        fputs("enough for a good profile", stderr);
        return;
    }
    double factor = ceil((double)ENOUGH_BURSTS / (double)bursts);
    double overhead = ceil(100 * options->overhead * factor);
    fprintf(stderr, "too few for a good profile: record %.0f times as long", factor);
    if (overhead <= MOST_SUGGESTED_OVERHEAD)
        fprintf(stderr, " or with --overhead %.0f", overhead);
}

static void print_summary(const struct record_options *options,
                          const struct record_result *result) {
    const struct sampler_totals *totals = &result->totals;
    SCOPED(freep) char *output = quote_for_shell(options->output);
    fprintf(stderr,
            "recorded %" PRIu64 " branches and %" PRIu64 " data accesses in %" PRIu64
            " burst%s (%.1f MB), ",
            totals->branches, totals->accesses, totals->bursts, plural(totals->bursts),
            (double)result->bytes / 1e6);
    print_verdict(options, totals->bursts);
    fprintf(stderr, "; next: hearth convert %s%s -o app.prof\n", *output == '-' ? "./" : "",
            output);
}

static struct error *explain_no_samples(const struct record_options *options,
                                        const struct record_result *result) {
    struct error *warning = error_new("%s has no samples", options->output);
    if (result->totals.foreign)
        return error_hint(warning, "only %s code can be recorded; use perf for 32-bit programs",
                          host_machine.name);
    return error_hint(warning, "the program was never seen running: give it more work, or raise "
                               "--overhead");
}

static int record_and_report(const struct record_options *options, bool is_verbose) {
    struct warnings warnings = {0};
    struct record_result result;
    struct error *err = record(options, &result, &warnings);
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
    struct record_options options = {.output = "perf.data", .overhead = DEFAULT_OVERHEAD / 100.0};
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
            {'g', "call-graph", NULL, "record call stacks too, for context-sensitive profiles"},
            {'v', "verbose", NULL, "say how bursts ended and how long the pauses took"},
            {0},
        },
    .stops_at_operand = true,
    .run = run,
};
