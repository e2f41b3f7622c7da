#include "generate/generate.h"
#include "hearth/command.h"
#include "hearth/outcome.h"
#include "hearth/second_round.h"
#include "import/import.h"
#include "layout/store.h"
#include "perf/sample.h"
#include "profile/format/gcov.h"
#include "profile/io.h"
#include "profile/merge.h"
#include "support/io/file.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    OPTION_BINARY = OPTION_LONG_ONLY,
    OPTION_CONTEXTS,
    OPTION_DEBUG_BINARY,
    OPTION_EVENT,
    OPTION_FORMAT,
    OPTION_JSON,
    OPTION_OUTPUT_DIR,
    OPTION_PID,
    OPTION_REFINE,
    OPTION_SYSROOT,
    OPTION_THREADS,
    OPTION_TIME,
};

enum { MOST_THREADS = 1024, NANOSECOND_DIGITS = 9 };

struct job {
    char **inputs;
    const char *output, *output_dir;
    const char *first_round;
    bool as_json;
    struct tally_options tally;
    struct write_options write;
    VECTOR(const char *) binaries;
    VECTOR(uint32_t) pids;
    struct warnings warnings;
    struct outcome outcome;
    struct profile imported; // from other profilers
};

static void job_deinit(struct job *job) {
    vector_deinit(&job->binaries);
    vector_deinit(&job->pids);
    warnings_deinit(&job->warnings);
    outcome_deinit(&job->outcome);
    profile_deinit(&job->imported);
}

static struct error *convert_target(struct target *target, const struct code_options *options,
                                    struct profile *profile) {
    SCOPED(execution_deinit) struct execution execution =
        execution_of(target->binary, &target->counts, options->threads);
    TRY(generate_profile(&execution, options, profile));
    const struct build_id *build_id = &binary_info(target->binary)->build_id;
    VECTOR_FOR_EACH (run, &target->runs)
        generate_run(run, target->name, build_id, profile);
    generate_halves(&target->halves, target->name, build_id, profile);
    return NULL;
}

// Each GCC that had a part in a binary signs it as in "GCC: (Debian 12.2.0-14) 12.2.0".
static bool needs_gcov3(const struct binary *binary) {
    struct text rest = binary_section_contents(binary, ".comment");
    for (uint64_t version; text_take_through(&rest, "GCC: ") && text_take_through(&rest, ") ");)
        if (text_take_decimal(&rest, &version) && version >= FIRST_GCOV3_GCC)
            return true;
    return false;
}

// One profile, of all the targets that have `name`, or with null, of every target.
static struct error *write_profile(struct job *job, struct tally *tally, const char *name,
                                   const char *path) {
    struct code_options options = code_options_default();
    options.refine = true;
    options.only_code_is_kept = job->write.format == PROFILE_TEXT;
    options.threads = job->tally.threads;
    options.warnings = &job->warnings;
    struct write_options write = job->write;
    SCOPED(profile_deinit) struct profile sum = {0};
    for (size_t i = 0, done = 0; i < tally_target_count(tally); i++) {
        struct target *target = tally_target(tally, i);
        SCOPED(profile_deinit) struct profile part = {0};
        if (name && strcmp(target->name, name) != 0)
            continue;
        if (write.format == PROFILE_GCOV2 && needs_gcov3(target->binary))
            write.format = PROFILE_GCOV3;
        TRY(convert_target(target, &options, done ? &part : &sum));
        if (done++)
            TRY(error_wrap(profile_merge(&sum, &part, 1, NULL), "%s", target->name));
    }
    generate_times(tally_times(tally), &sum);
    TRY(profile_merge(&sum, &job->imported, 1, NULL));
    TRY(plan_write_profile(&sum, &write, path));
    outcome_add_profile(&job->outcome, &sum, path, job->write.format != PROFILE_TEXT,
                        &job->warnings);
    return NULL;
}

static struct error *write_refined_profile(struct job *job, struct tally *tally) {
    SCOPED(profile_deinit) struct profile profile = {0};
    TRY(second_round_begin(&profile, job->first_round));
    for (size_t i = 0; i < tally_target_count(tally); i++) {
        struct target *target = tally_target(tally, i);
        SCOPED(execution_deinit) struct execution execution =
            execution_of(target->binary, &target->counts, job->tally.threads);
        TRY(second_round_add(&profile, job->first_round, &execution));
    }
    TRY(plan_write_profile(&profile, &job->write, job->output));
    outcome_add_profile(&job->outcome, &profile, job->output, true, &job->warnings);
    return NULL;
}

static struct error *write_each_profile(struct job *job, struct tally *tally) {
    if (mkdir(job->output_dir, 0777) != 0 && errno != EEXIST)
        return error_hint(error_errno("%s: cannot create the directory", job->output_dir),
                          "create its parent, or choose another --output-dir");
    SCOPED(names_deinit) struct names written = {0};
    for (size_t i = 0; i < tally_target_count(tally); i++) {
        const char *name = tally_target(tally, i)->name;
        if (names_find(&written, text_from(name)).id)
            continue;
        names_intern(&written, name);
        SCOPED(freep) char *path = xasprintf("%s/%s.prof", job->output_dir, name);
        TRY(write_profile(job, tally, name, path));
    }
    return NULL;
}

static struct error *import(struct job *job, struct stream *input) {
    if (job->output_dir)
        return error_hint(error_new("%s: another profiler's output makes one profile", input->name),
                          "give -o FILE instead of --output-dir");
    if (job->first_round)
        return error_hint(error_new("%s: another profiler's output has no branches", input->name),
                          "give --refine a recording from hearth record or perf record -b");
    const struct tally_options *tally = &job->tally;
    if (tally->pid_count || tally->first_time || tally->last_time)
        return error_hint(
            error_new("%s: another profiler's output has no processes or times", input->name),
            "leave out --pid and --time");
    struct import_options options = {tally->binaries, tally->binary_count, tally->binary_options,
                                     tally->event,    tally->threads,      tally->warnings};
    struct import_result result;
    TRY(import_profile(input, &options, &job->imported, &result));
    outcome_add_import(&job->outcome, &result.run);
    job->outcome.is_for_reading |= result.lacked_binary;
    return NULL;
}

static struct error *convert(struct job *job) {
    SCOPED(tally_closep) struct tally *tally = NULL;
    TRY(tally_open(&job->tally, &tally));
    bool has_recording = false;
    for (char **path = job->inputs; *path; path++) {
        SCOPED(stream_closep) struct stream *input = NULL;
        TRY(stream_open(*path, &input));
        input->progress = progress_begin(path_base(input->name));
        bool is_foreign = foreign_recognizes(stream_head(input));
        TRY(is_foreign ? import(job, input) : tally_add(tally, input));
        has_recording |= !is_foreign;
    }
    if (has_recording) {
        TRY(tally_finish(tally));
        outcome_add_tally(&job->outcome, tally);
    }
    if (has_recording && job->imported.roots.count)
        warnings_add(&job->warnings,
                     error_hint(error_new("another profiler's counts may drown the samples"),
                                "convert them apart, and weigh them with hearth merge"));
    TRY(job->first_round ? write_refined_profile(job, tally)
        : job->output    ? write_profile(job, tally, NULL, job->output)
                         : write_each_profile(job, tally));
    job->outcome.is_for_gcc = profile_format_is_gcov(job->write.format);
    outcome_print(&job->outcome, &job->warnings);
    if (job->as_json)
        outcome_print_json(&job->outcome);
    return NULL;
}

static void read_pids(struct job *job, const struct arguments *arguments) {
    struct text rest = text_from(arguments->value);
    uint64_t pid;
    while (text_take_decimal(&rest, &pid) && pid < PID_UNKNOWN) {
        VECTOR_PUSH(&job->pids, (uint32_t)pid);
        if (!rest.size)
            return;
        text_take_prefix(&rest, ",");
    }
    usage_error(arguments, "--pid takes process IDs separated by commas, not '%s'",
                arguments->value);
}

// A double could not hold the nanoseconds of a long uptime.
static uint64_t take_seconds(struct text *rest) {
    uint64_t time = 0;
    text_take_decimal(rest, &time);
    bool has_fraction = text_take_prefix(rest, ".");
    for (int place = 0; place < NANOSECOND_DIGITS; place++) {
        uint64_t digit = 0;
        has_fraction =
            has_fraction && rest->size && text_to_decimal((struct text){rest->data, 1}, &digit);
        *rest = text_skip(*rest, has_fraction);
        time = saturating_add(saturating_multiply(time, 10), digit);
    }
    return time;
}

static void read_time(struct tally_options *options, const struct arguments *arguments) {
    struct text rest = text_from(arguments->value);
    options->first_time = take_seconds(&rest);
    bool has_comma = text_take_prefix(&rest, ",");
    bool has_end = rest.size;
    options->last_time = take_seconds(&rest);
    if (!has_comma || rest.size ||
        (has_end && options->last_time < max_u64(options->first_time, 1)))
        usage_error(arguments, "--time takes START,END in seconds, not '%s'", arguments->value);
}

static void read_option(struct job *job, const struct arguments *arguments, int key) {
    const char *value = arguments->value;
    switch (key) {
    case 'o':
        job->output = value;
        break;
    case OPTION_OUTPUT_DIR:
        job->output_dir = value;
        break;
    case OPTION_FORMAT:
        job->write.format = arguments_choice(arguments);
        break;
    case OPTION_REFINE:
        job->first_round = value;
        break;
    case OPTION_JSON:
        job->as_json = true;
        break;
    case OPTION_BINARY:
        VECTOR_PUSH(&job->binaries, value);
        break;
    case OPTION_DEBUG_BINARY:
        job->tally.binary_options.debug_binary = value;
        break;
    case OPTION_SYSROOT:
        job->tally.binary_options.sysroot = value;
        break;
    case OPTION_EVENT:
        job->tally.event = value;
        break;
    case OPTION_PID:
        read_pids(job, arguments);
        break;
    case OPTION_TIME:
        read_time(&job->tally, arguments);
        break;
    case OPTION_CONTEXTS:
        job->tally.stack_use = STACKS_CONTEXTS;
        break;
    case OPTION_THREADS:
        job->tally.threads = arguments_integer(arguments, 1, MOST_THREADS);
        break;
    }
}

static void check_usage(const struct job *job, const struct arguments *arguments) {
    if (!arguments->operand_count)
        usage_error(arguments, "name a recording to convert, or - for standard input");
    if (!job->output == !job->output_dir)
        usage_error(arguments, "give either -o FILE or --output-dir DIR");
    if (job->first_round && (job->output_dir || job->write.format != PROFILE_EXTBINARY))
        usage_error(arguments, "--refine writes one profile, with -o, and only as extbinary");
    if (job->as_json && job->output && strcmp(job->output, "-") == 0)
        usage_error(arguments, "--json and -o - cannot share standard output");
    if (job->tally.binary_options.debug_binary && job->binaries.count > 1)
        usage_error(arguments, "--debug-binary serves one --binary, but there are %zu",
                    job->binaries.count);
    for (char **path = job->inputs; *path && job->output; path++)
        if (path_is_same_file(*path, job->output))
            usage_error(arguments, "-o %s would replace a recording", job->output);
    VECTOR_FOR_EACH (path, &job->binaries)
        if (job->output && path_is_same_file(*path, job->output))
            usage_error(arguments, "-o %s would replace a binary", job->output);
}

static int run(struct arguments *arguments) {
    SCOPED(job_deinit) struct job job = {0};
    for (int key; (key = arguments_next(arguments));)
        read_option(&job, arguments, key);
    job.inputs = arguments->operands;
    check_usage(&job, arguments);
    job.tally.binaries = job.binaries.items;
    job.tally.binary_count = job.binaries.count;
    job.tally.pids = job.pids.items;
    job.tally.pid_count = job.pids.count;
    job.tally.binary_options.threads = job.tally.threads;
    job.tally.libraries_too = job.output_dir;
    job.tally.warnings = &job.warnings;
    int status = diagnose(convert(&job));
    diagnose_warnings(&job.warnings);
    return status;
}

static const struct command_option options[] = {
    {'o', "output", "FILE", "write the profile to FILE; - is standard output"},
    {OPTION_OUTPUT_DIR, "output-dir", "DIR",
     "instead, write DIR/NAME.prof for each program and library that has line tables"},
    {OPTION_FORMAT, "format", PROFILE_FORMAT_NAMES,
     "extbinary by default; text leaves data accesses out; gcov is for the GCC that built the "
     "binary, and gcov3 for GCC 16"},
    {OPTION_REFINE, "refine", "PROFILE",
     "add a layout of blocks to PROFILE, from a build with hearth flags --record PROFILE"},
    {OPTION_JSON, "json", NULL, "print the count of used and dropped samples as JSON"},
    {OPTION_BINARY, "binary", "FILE",
     "profile this program or library; may be repeated. By default, the busiest recorded program"},
    {OPTION_DEBUG_BINARY, "debug-binary", "FILE", "read the binary's debug information from FILE"},
    {OPTION_SYSROOT, "sysroot", "DIR", "look for recorded paths under DIR"},
    {OPTION_EVENT, "event", "NAME", "use only this event; hearth inspect lists them"},
    {OPTION_PID, "pid", "PID,...", "use only these processes"},
    {OPTION_TIME, "time", "START,END",
     "use only samples between these times, in seconds as perf and hearth inspect print them; "
     "either may be empty"},
    {OPTION_CONTEXTS, "contexts", NULL,
     "count by calling context, where samples have both a call stack and a branch stack"},
    {OPTION_THREADS, "threads", "N", "work on N threads; the profile is the same for any N"},
    {0},
};

const struct command convert_command = {
    .name = "convert",
    .summary = "turn recordings into a profile for clang, rustc or GCC",
    .usage = "INPUT... [--binary FILE]... -o FILE [OPTION]...",
    .description =
        "Turns recordings into one profile for clang -fprofile-sample-use and Hearth's plugin, and "
        "accounts for every sample.\n\n"
        "An INPUT is perf.data, the text of perf script or perf report -D, a profile from pprof or "
        "gperftools, or the output of Cachegrind, Callgrind or VTune. Inputs are told apart by "
        "content and may be mixed; - is standard input.",
    .options = options,
    .run = run,
};
