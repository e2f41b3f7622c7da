#include "hearth/command.h"
#include "hearth/flags/flags.h"
#include "hearth/optimize/training.h"
#include "hearth/timing.h"
#include "support/io/file.h"
#include "support/io/path.h"
#include "support/text/quote.h"

#include <stdio.h>
#include <unistd.h>

enum {
    OPTION_BUILD = OPTION_LONG_ONLY,
    OPTION_RUN,
    OPTION_TEST,
    OPTION_COMPILER,
    OPTION_SECOND_ROUND,
    OPTION_HEAP,
    OPTION_TIME,
    OPTION_JSON,
};

// The arguments of `hearth flags` for one build, ended by null.
struct recipe {
    const char *words[5];
};

struct job {
    struct project project;
    const char *profile;
    bool tries_second_round, tries_heap, as_json;
    struct recipe best;
    bool has_tried_others; // so the tree may hold another build than the best
    const char *rivals[2]; // the names of the saved builds that are being timed
    struct contest_result gain;
};

static void job_deinit(struct job *job) {
    project_deinit(&job->project);
}

static void announce(const char *step) {
    fprintf(stderr, "%s\n", step);
}

static struct error *put_in_place(void *context, int side) {
    struct job *job = context;
    return project_restore(&job->project, job->rivals[side]);
}

// Leaves the best build in place, whatever happens.
static struct error *race(struct job *job, const char *old, const char *new,
                          struct contest_result *result) {
    job->rivals[0] = old;
    job->rivals[1] = new;
    struct contest contest = {{job->project.run, job->project.run},
                              {project_format(&job->project, "the run of the %s build", old),
                               project_format(&job->project, "the run of the %s build", new)},
                              job->project.seconds,
                              .prepare = put_in_place,
                              .context = job};
    SCOPED(error_freep) struct error *err = contest_run(&contest, result);
    TRY(project_restore(&job->project, "optimised"));
    return TAKE(err);
}

static struct error *check_changed(struct job *job) {
    bool is_same;
    TRY(project_has_code_of(&job->project, "plain", &is_same));
    return is_same ? error_flags_ignored(job->project.binaries.items[0],
                                         "its code is the same as without the profile")
                   : NULL;
}

// The plugin marks what it compiles. Without it, only a build that ignores all flags shows.
static struct error *check_applied(struct job *job) {
    SCOPED(freep) char *plugin = NULL, *script = NULL;
    struct flags flags = {.compiler = job->project.compiler};
    SCOPED(error_freep) struct error *absent = find_plugin(&flags, &plugin, &script);
    if (absent || flags.compiler.kind != COMPILER_CLANG)
        return check_changed(job);
    double applied = 0, matching = 0;
    VECTOR_FOR_EACH (path, &job->project.binaries) {
        SCOPED(json_releasep) json_object *view = NULL;
        TRY(project_ask_hearth(
            &job->project, "checking the optimised build",
            WORDS("check", job->profile, "--binary", *path, "--min-match=0", "--json"), &view));
        applied += json_real(json_member(view, "applied"), "share");
        matching += json_real(view, "match");
    }
    if (!applied)
        return error_flags_ignored(job->project.binaries.items[0],
                                   "it was built without the profile");
    if (applied < 0.9 * matching)
        fprintf(stderr,
                "warning: only %.0f%% of the profile reached the compiler\n"
                "hint: make --build compile every file anew, with the flags\n",
                100 * applied);
    return NULL;
}

static struct error *build_best(struct job *job) {
    announce("Building with the profile");
    TRY(project_build(&job->project, "the optimised build", job->best.words));
    TRY(project_save(&job->project, "optimised"));
    if (!job->project.test)
        return NULL;
    announce("Testing the optimised build");
    return project_test(&job->project, job->best.words);
}

static struct error *try_recipe(struct job *job, const char *what, struct recipe recipe) {
    fprintf(stderr, "Trying %s\n", what);
    job->has_tried_others = true;
    struct contest_result result;
    TRY(project_build(&job->project, project_format(&job->project, "the build with %s", what),
                      recipe.words));
    TRY(project_save(&job->project, "trial"));
    TRY(race(job, "optimised", "trial", &result));
    SCOPED(freep) char *words = contest_describe(&result, "It", "the best so far");
    fprintf(stderr, "  %s\n  %s\n", words,
            result.speedup.verdict == SPEED_FASTER ? "Kept." : "Dropped.");
    if (result.speedup.verdict != SPEED_FASTER)
        return NULL;
    job->best = recipe;
    TRY(project_restore(&job->project, "trial"));
    return project_save(&job->project, "optimised");
}

static struct error *try_second_round(struct job *job) {
    struct project *project = &job->project;
    const char *refined = project_format(project, "%s/refined.prof", project->scratch);
    announce("Building and recording for a second round");
    TRY(project_build(project, "the build for a second round",
                      WORDS("flags", "--record", job->profile)));
    TRY(train(project, job->profile, refined));
    TRY(try_recipe(job, "the second round's layout", (struct recipe){{"flags", refined}}));
    if (job->best.words[1] != refined)
        return NULL;
    job->best.words[1] = job->profile;
    SCOPED(file_unmap) struct text contents = {0};
    TRY(file_map(refined, &contents));
    return file_replace(job->profile, contents);
}

static struct error *try_option(struct job *job, const char *what, const char *option) {
    struct recipe recipe = job->best;
    recipe.words[recipe.words[2] ? 3 : 2] = option;
    return try_recipe(job, what, recipe);
}

static struct error *try_heap(struct job *job) {
    SCOPED(buffer_deinit) struct buffer path = {0};
    TRY(process_run(
        (struct process_job){
            "looking for mimalloc",
            SHELL_COMMAND(project_format(
                &job->project, "%s -print-file-name=libmimalloc.so",
                job->project.compiler.kind == COMPILER_RUSTC ? "cc" : job->project.cc)),
            .output = &path},
        NULL));
    if (text_starts_with(buffer_text(&path), "/"))
        TRY(try_option(job, "mimalloc", "--mimalloc"));
    else
        fputs("warning: mimalloc is not installed, so it is not tried\n"
              "hint: install libmimalloc-dev\n",
              stderr);
    return try_option(job, "huge pages", "--huge-pages");
}

static struct error *optimize(struct job *job) {
    struct project *project = &job->project;
    if (job->tries_second_round && project->compiler.kind != COMPILER_CLANG)
        return error_hint(error_new("a second round needs clang"), "leave out --second-round");
    if (project->compiler.kind == COMPILER_RUSTC)
        TRY(error_hint(rustc_check_path(job->profile), "give -o a path in another folder"));
    announce("Building for recording");
    TRY(project_build(project, "the build for recording", WORDS("flags", "--record")));
    announce("Recording");
    TRY(train(project, NULL, job->profile));
    announce("Building plainly");
    TRY(project_build(project, "the plain build", NULL));
    TRY(project_save(project, "plain"));
    job->best = (struct recipe){{"flags", job->profile}};
    TRY(build_best(job));
    TRY(check_applied(job));
    if (job->tries_second_round)
        TRY(try_second_round(job));
    if (job->tries_heap)
        TRY(try_heap(job));
    if (job->has_tried_others)
        TRY(build_best(job));
    announce("Comparing with the plain build");
    TRY(race(job, "plain", "optimised", &job->gain));
    if (job->gain.speedup.verdict != SPEED_SLOWER)
        return NULL;
    announce("Building plainly again");
    return project_build(project, "the plain build", NULL);
}

static void print_outcome(struct job *job) {
    SCOPED(buffer_deinit) struct buffer command = {0};
    SCOPED(freep) char *cc = quote_for_typing(job->project.cc);
    buffer_printf(&command, "hearth flags --compiler %s", cc);
    for (const char *const *word = job->best.words + 1; *word; word++) {
        SCOPED(freep) char *quoted = quote_for_typing(*word);
        buffer_printf(&command, " %s", quoted);
    }
    if (job->as_json) {
        SCOPED(json_releasep) json_object *root = json_new_object();
        contest_set_json(root, &job->gain);
        json_set_string(root, "profile", job->profile);
        json_set_string(root, "flags_command", buffer_string(&command));
        print_json_document(root);
        return;
    }
    SCOPED(freep) char *words =
        contest_describe(&job->gain, "The optimised build", "the plain one");
    SCOPED(freep) char *profile = quote_for_terminal(job->profile);
    enum verdict_of_speed verdict = job->gain.speedup.verdict;
    printf("\n%s\nThe profile is %s, and the %s build is in place.\n%s, set these before "
           "building:\n\n",
           words, profile, verdict == SPEED_SLOWER ? "plain" : "optimised",
           verdict == SPEED_FASTER ? "To build so from now on" : "To use the profile all the same");
    if (job->project.compiler.kind == COMPILER_RUSTC) {
        printf("  export RUSTFLAGS=\"$(%s)\"\n", buffer_string(&command));
        return;
    }
    SCOPED(freep) char *cxx = quote_for_typing(job->project.cxx);
    printf("  export CC=%s CXX=%s\n  flags=$(%s)\n"
           "  export CFLAGS=\"-O2 $flags\" CXXFLAGS=\"-O2 $flags\" LDFLAGS=\"-O2 $flags\"\n",
           cc, cxx, buffer_string(&command));
}

// The default never replaces a file. A build may compile in any directory.
static const char *choose_profile(struct project *project, const char *output) {
    const char *suffix = project->compiler.kind == COMPILER_GCC ? "afdo" : "prof";
    for (unsigned number = 1; !output; number++) {
        const char *name = number == 1 ? project_format(project, "hearth.%s", suffix)
                                       : project_format(project, "hearth-%u.%s", number, suffix);
        output = access(name, F_OK) == 0 ? NULL : name;
    }
    SCOPED(freep) char *directory = getcwd(NULL, 0);
    SCOPED(freep) char *path = path_resolve(directory ? directory : "", output);
    return project_format(project, "%s", path);
}

static int run(struct arguments *arguments) {
    SCOPED(job_deinit) struct job job = {0};
    const char *output = NULL;
    for (int key; (key = arguments_next(arguments));) {
        output = key == 'o' ? arguments->value : output;
        job.project.build = key == OPTION_BUILD ? arguments->value : job.project.build;
        job.project.cc = key == OPTION_COMPILER ? arguments->value : job.project.cc;
        job.project.run = key == OPTION_RUN ? arguments->value : job.project.run;
        job.project.test = key == OPTION_TEST ? arguments->value : job.project.test;
        job.project.seconds =
            key == OPTION_TIME ? arguments_real(arguments, 0.001, 1e9) : job.project.seconds;
        job.tries_second_round |= key == OPTION_SECOND_ROUND;
        job.tries_heap |= key == OPTION_HEAP;
        job.as_json |= key == OPTION_JSON;
    }
    if (!job.project.build || !job.project.run || arguments->operand_count)
        usage_error(arguments, "expected --build 'COMMAND' and --run 'COMMAND', each in quotes");
    struct error *err = project_init(&job.project);
    job.profile = choose_profile(&job.project, output);
    if (!err && !(err = optimize(&job)))
        print_outcome(&job);
    return diagnose(err);
}

static const struct command_option options[] = {
    {OPTION_BUILD, "build", "COMMAND",
     "builds the project afresh, with the flags in the environment"},
    {OPTION_RUN, "run", "COMMAND", "gives it typical work; this is both recorded and timed"},
    {OPTION_TEST, "test", "COMMAND", "must pass with the optimised build"},
    {OPTION_COMPILER, "compiler", "PROGRAM",
     "a clang, gcc or rustc (default: rustc for cargo, else $CC, else clang)"},
    {'o', "output", "FILE",
     "write the profile here (default: hearth.prof, or a name that is free)"},
    {OPTION_SECOND_ROUND, "second-round", NULL, "also try a second round for the layout of blocks"},
    {OPTION_HEAP, "heap", NULL, "also try mimalloc and huge pages"},
    {OPTION_TIME, "time", "SECONDS",
     "the limit for each comparison, and for recording beyond enough"},
    {OPTION_JSON, "json", NULL, "print the result as JSON"},
    {0},
};

const struct command optimize_command = {
    .name = "optimize",
    .summary = "build, record, rebuild and measure, all in one",
    .usage = "--build 'COMMAND' --run 'COMMAND' [--test 'COMMAND'] [OPTION]...",
    .description =
        "Builds a project for recording, records it until there is enough, rebuilds it with the "
        "profile, and measures the gain over a plain build. The build gets its compiler in CC and "
        "CXX, and its flags in CFLAGS, CXXFLAGS and LDFLAGS, or for Cargo in RUSTFLAGS. What is "
        "only tried is kept if it measures faster.\n"
        "\n"
        "  hearth optimize --build 'make -B' --run './app input.txt' --test 'make check'",
    .options = options,
    .run = run,
};
