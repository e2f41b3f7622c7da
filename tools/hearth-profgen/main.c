// A drop-in llvm-profgen: its options in, its profile out.
#include "common/diagnostics.h"
#include "generate/density.h"
#include "generate/unsymbolized.h"
#include "hearth-profgen/options.h"
#include "hearth-profgen/quirks.h"
#include "profile/summary.h"
#include "support/io/file.h"
#include "support/machine.h"
#include "tally/tally.h"

#include <inttypes.h>
#include <stdio.h>

struct job {
    struct options options;
    struct warnings warnings;
    uint32_t pid;
    struct tally *tally;   // null without a recording
    struct binary *binary; // the tally's, if there is one
    struct execution execution;
    struct profile profile;
};

static void job_deinit(struct job *job) {
    execution_deinit(&job->execution);
    profile_deinit(&job->profile);
    if (!job->tally)
        binary_close(job->binary);
    tally_close(job->tally);
}

static const char *recording_path(const struct options *options) {
    return options->perf_script ? options->perf_script : options->perf_data;
}

static struct error *read_recording(struct tally *tally, const char *path,
                                    struct error *(*add)(struct tally *, struct stream *)) {
    if (!path)
        return NULL;
    SCOPED(stream_closep) struct stream *stream = NULL;
    TRY(stream_open(path, &stream));
    stream->progress = progress_begin(stream->name);
    struct error *err = add(tally, stream);
    progress_end();
    return err;
}

static void warn_of_drops(struct job *job) {
    const struct account *account = tally_account(job->tally);
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++) {
        uint64_t count = account->dropped[reason];
        if (count && (job->options.show_details || count > account->used))
            warnings_add(
                &job->warnings,
                error_hint(error_new("dropped %" PRIu64 " of %" PRIu64 " samples %s", count,
                                     account->samples, drop_descriptions[reason].cause),
                           "%s", drop_descriptions[reason].fix));
    }
}

static void print_mapping(const char *path, uint64_t start) {
    printf("Mmap: Binary %s loaded at 0x%" PRIx64 ": \n", path, start);
    fflush(stdout);
}

static struct error *count_samples(struct job *job) {
    const struct options *options = &job->options;
    job->pid = (uint32_t)options->pid;
    TRY(tally_open(
        &(struct tally_options){
            .binaries = &options->binary,
            .binary_count = 1,
            .is_kernel = options->is_kernel && recording_path(options),
            .binary_options = options->binary_options,
            .pids = &job->pid,
            .pid_count = options->pid >= 0,
            .stack_use = options->ignore_stacks ? STACKS_FILTER : STACKS_CONTEXTS,
            .quirks =
                recording_path(options) ? llvm_profgen_tally_quirks : (struct tally_quirks){0},
            .on_mapping = options->show_mappings ? print_mapping : NULL,
            .warnings = &job->warnings,
        },
        &job->tally));
    TRY(read_recording(job->tally, recording_path(options), tally_add));
    TRY(read_recording(job->tally, options->accesses, tally_add_accesses));
    TRY(tally_finish(job->tally));
    warn_of_drops(job);
    job->binary = tally_target(job->tally, 0)->binary;
    job->execution = execution_of(job->binary, &tally_target(job->tally, 0)->counts, 0);
    return NULL;
}

static struct error *open_binary(struct job *job) {
    TRY(binary_open(job->options.binary, &job->options.binary_options, &job->binary));
    job->execution.binary = job->binary;
    return binary_check_convertible(job->binary);
}

static uint64_t address_base(const struct job *job) {
    const struct binary_info *info = binary_info(job->binary);
    if (!job->options.use_offset)
        return 0;
    if (!job->options.base_is_first_segment)
        return info->code_base;
    // llvm-profgen passes over a segment in the first page, and the two must read each other's files.
    VECTOR_FOR_EACH (segment, &info->segments)
        if (segment->address >= SMALL_PAGE)
            return align_down(segment->address, SMALL_PAGE);
    return 0;
}

static struct error *write_unsymbolized(const struct job *job) {
    SCOPED(buffer_deinit) struct buffer text = {0};
    unsymbolized_encode(&job->execution, &job->options.code, address_base(job), &text);
    return file_replace(job->options.output, buffer_text(&text));
}

static struct error *make_profile(struct job *job) {
    const struct options *options = &job->options;
    if (options->profile) {
        TRY(profile_read(&job->profile, options->profile));
        return generate_code_again(&job->execution, &options->code, &job->profile);
    }
    if (!options->unsymbolized)
        return generate_code(&job->execution, &options->code, &job->profile);
    SCOPED(buffer_deinit) struct buffer text = {0};
    TRY(file_read(options->unsymbolized, &text));
    return error_wrap(generate_from_unsymbolized(&job->execution, buffer_text(&text),
                                                 address_base(job), &options->code, &job->profile),
                      "%s", options->unsymbolized);
}

static struct error *check_not_empty(struct job *job) {
    const struct options *options = &job->options;
    if (job->profile.roots.count)
        return NULL;
    if (options->code.trim_cold) {
        warnings_add(&job->warnings, error_new("--trim-cold-profile left the profile empty"));
        return NULL;
    }
    return error_hint(error_new("%s: none of the counts falls in a function with %s",
                                options->binary, job->profile.traits.probes ? "probes" : "lines"),
                      options->unsymbolized
                          ? "pass the same binary and --use-offset as to --skip-symbolization"
                          : "record for longer, and check that the hot code is built with -g");
}

static void report_density(struct job *job) {
    const struct options *options = &job->options;
    double density = profile_density(&job->profile, (uint32_t)options->density_cutoff);
    if (density > 0 && density < options->least_density)
        warnings_add(&job->warnings,
                     error_hint(error_new("the profile would be better with %.1fx more samples",
                                          options->least_density / density),
                                "record for longer, or at a higher rate"));
    if (options->show_density)
        printf("Functions with density >= %.1f account for %.2f%% total sample counts.\n", density,
               (double)options->density_cutoff * 100 / SUMMARY_SCALE);
    fflush(stdout);
}

// llvm-profgen goes on in these cases, so build scripts may rely on that.
static void warn_of_format(struct job *job) {
    struct options *options = &job->options;
    enum profile_format format = options->write.format;
    if (format != PROFILE_EXTBINARY &&
        (options->write.md5_names || options->write.compress || options->code.list_symbols)) {
        warnings_add(
            &job->warnings,
            error_hint(error_new("this format has no MD5 names, compression or symbol list"),
                       "pass --format=extbinary"));
        options->write.md5_names = options->write.compress = options->code.list_symbols = false;
    }
    if (options->accesses && format != PROFILE_TEXT &&
        !(format == PROFILE_EXTBINARY && options->write.llvm_vtables))
        warnings_add(&job->warnings,
                     error_hint(error_new("%s: vtable counts are left out", options->output),
                                "pass --format=text, or --extbinary-write-vtable-type-prof"));
}

static struct error *run(struct job *job) {
    const struct options *options = &job->options;
    TRY(recording_path(options) || options->accesses ? count_samples(job) : open_binary(job));
    if (options->skip_symbolization)
        return write_unsymbolized(job);
    warn_of_format(job);
    TRY(make_profile(job));
    TRY(check_not_empty(job));
    report_density(job);
    return profile_write(&job->profile, &options->write, options->output);
}

int main(int argc, char **argv) {
    SCOPED(job_deinit) struct job job = {.options = options_parse(argc, argv)};
    job.options.code.warnings = &job.warnings;
    struct error *err = run(&job);
    diagnose_warnings(&job.warnings);
    return diagnose(err);
}
