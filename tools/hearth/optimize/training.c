#include "hearth/optimize/training.h"

#include "analysis/notable.h"
#include "binary/binary.h"
#include "common/diagnostics.h"
#include "record/clock.h"
#include "support/io/file.h"

#include <inttypes.h>
#include <stdio.h>

// What ranks the hot functions is too little for the rare paths between them, so there is a goal
// beyond "enough", which is dropped after a while. Later still, so is "enough".
enum {
    WANTED_OBSERVATIONS = 2000,
    WANTED_SECONDS = 10,
    MOST_SECONDS = 120,
    MOST_EMPTY_RUNS = 1000
};

// $0 runs $1 times, each in a shell of its own.
static const char repeat[] = "for _ in $(seq \"$1\"); do /bin/sh -c \"$0\" || exit; done";

struct training {
    struct project *project;
    const char *first_round;
    struct words recordings;
    uint64_t runs, samples;
};

static void training_deinit(struct training *training) {
    vector_deinit(&training->recordings);
}

static struct error *add_binary(struct project *project, const char *path) {
    VECTOR_FOR_EACH (known, &project->binaries)
        if (strcmp(*known, path) == 0)
            return NULL;
    SCOPED(binary_closep) struct binary *binary = NULL;
    SCOPED(error_freep) struct error *unreadable = binary_open(path, NULL, &binary);
    if (unreadable)
        return NULL;
    SCOPED(error_freep) struct error *flaw = binary_check_convertible(binary);
    if (flaw)
        return error_flags_ignored(path, "it has no debug information");
    VECTOR_PUSH(&project->binaries, project_format(project, "%s", path));
    return NULL;
}

// Of what the recording ran, the project's own binaries are those that the build just made.
static struct error *find_binaries(struct training *training, const char *recording) {
    struct project *project = training->project;
    SCOPED(json_releasep) json_object *contents = NULL;
    TRY(project_ask_hearth(project, "hearth inspect", WORDS("inspect", "--json", recording),
                           &contents));
    JSON_FOR_EACH (binary, json_member(contents, "binaries")) {
        const char *path = json_string(binary, "path");
        bool is_ours = json_count(binary, "samples") && project_has_made(project, path);
        if (is_ours && !training->first_round)
            TRY(add_binary(project, path));
        training->samples += is_ours ? json_count(binary, "samples") : 0;
    }
    return NULL;
}

static struct error *record(struct training *training, uint64_t runs) {
    struct project *project = training->project;
    const char *recording =
        project_format(project, "%s/%zu.data", project->scratch, training->recordings.count);
    TRY(error_hint(project_hearth(project, "the run",
                                  WORDS("record", "--overhead=20", "--max-size=500M", "-o",
                                        recording, "--", "/bin/sh", "-c", repeat, project->run,
                                        project_format(project, "%" PRIu64, runs)),
                                  NULL),
                   "make this command succeed: %s", project->run));
    training->runs += runs;
    VECTOR_PUSH(&training->recordings, recording);
    return find_binaries(training, recording);
}

static struct error *convert(struct training *training, const char *output) {
    struct project *project = training->project;
    SCOPED(vector_deinit) struct words words = {0};
    VECTOR_PUSH(&words, "convert");
    VECTOR_PUSH(&words, project_format(project, "--output=%s", output));
    if (project->compiler.kind == COMPILER_GCC)
        VECTOR_PUSH(&words, "--format=gcov");
    if (training->first_round)
        VECTOR_PUSH(&words, project_format(project, "--refine=%s", training->first_round));
    VECTOR_FOR_EACH (binary, &project->binaries)
        VECTOR_PUSH(&words, project_format(project, "--binary=%s", *binary));
    VECTOR_FOR_EACH (recording, &training->recordings)
        VECTOR_PUSH(&words, *recording);
    VECTOR_PUSH(&words, NULL);
    return project_hearth(project, "hearth convert", words.items, NULL);
}

// A refined profile tells only of its first round, so the second takes the time that it is given.
static struct error *judge(struct training *training, double seconds, bool *is_done) {
    enum { LEAST_SAMPLES = 20 }; // with fewer, a conversion may find nothing to use
    double wanted = training->project->seconds ? training->project->seconds : WANTED_SECONDS;
    *is_done = seconds >= (training->first_round ? wanted : MOST_SECONDS);
    *is_done &= training->samples >= LEAST_SAMPLES || seconds >= MOST_SECONDS;
    if (training->first_round || training->samples < LEAST_SAMPLES)
        return NULL;
    const char *draft = project_format(training->project, "%s/draft", training->project->scratch);
    SCOPED(json_releasep) json_object *facts = NULL;
    TRY(convert(training, draft));
    TRY(project_ask_hearth(training->project, "hearth show",
                           WORDS("show", draft, "--json", "--view=summary", "--top=1"), &facts));
    json_object *summary = json_member(facts, "summary");
    uint64_t observations = json_count(summary, "observations");
    fprintf(stderr, "  %" PRIu64 " observation%s in %" PRIu64 " run%s\n", observations,
            plural(observations), training->runs, plural(training->runs));
    if (json_count(summary, "enough"))
        *is_done = observations >= WANTED_OBSERVATIONS || seconds >= wanted;
    else if (*is_done)
        fprintf(stderr, "warning: %s\n", json_string(summary, "sufficiency"));
    double blind = json_real(json_member(summary, "time"), "no_line_tables");
    if (*is_done && is_notable_share(blind, 1))
        diagnose_warning(error_hint(
            error_new("%.0f%% of the time is in code without line tables, which gets no profile",
                      100 * blind),
            "make --build compile every file with the flags"));
    return NULL;
}

struct error *train(struct project *project, const char *first_round, const char *profile) {
    enum { LEAST_EMPTY_SECONDS = 3 };
    SCOPED(training_deinit) struct training training = {project, first_round, {0}, 0, 0};
    double seconds = 0;
    for (bool is_done = false; !is_done;) {
        uint64_t start = clock_now();
        TRY(record(&training, max_u64(training.runs, 1)));
        seconds += (double)(clock_now() - start) / SECOND;
        if (!training.samples &&
            (seconds >= LEAST_EMPTY_SECONDS || training.runs > MOST_EMPTY_RUNS))
            return error_hint(
                error_new("the build did not rebuild any program that the run spends time in"),
                "make --build start afresh, as with 'make -B' or 'make clean && make', and make "
                "--run give real work to the program that it builds");
        TRY(judge(&training, seconds, &is_done));
    }
    return convert(&training, profile);
}
