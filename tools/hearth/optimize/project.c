#include "hearth/optimize/project.h"

#include "binary/binary.h"
#include "common/diagnostics.h"
#include "support/io/file.h"

#include <ctype.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

const char *project_format(struct project *project, const char *format, ...) {
    va_list values;
    va_start(values, format);
    SCOPED(freep) char *text = xvasprintf(format, values);
    va_end(values);
    return arena_copy(&project->strings, text, strlen(text));
}

static const char *setting(const char *name, const char *otherwise) {
    return getenv(name) && *getenv(name) ? getenv(name) : otherwise;
}

// "cargo +nightly build" runs "rustc +nightly". Null if the build does not run Cargo.
static const char *rustc_of_build(struct project *project) {
    struct text rest = text_from(project->build), word;
    for (struct text last = text_from(""); text_take_word(&rest, &word); last = word) {
        if (!text_ends_with(last, "cargo") ||
            !(isalpha((uint8_t)*word.data) || strchr("+-", *word.data)))
            continue;
        return *word.data == '+' ? project_format(project, "rustc %.*s", TEXT_ARGS(word))
                                 : setting("RUSTC", "rustc");
    }
    return NULL;
}

enum language { LANGUAGE_C, LANGUAGE_CXX };

// clang-19 goes with clang++-19, and "ccache gcc -m64" with "ccache g++ -m64".
static const char *driver_for(struct project *project, const char *command, enum language wanted) {
    static const char *const names[][2] = {{"clang", "clang++"}, {"gcc", "g++"}, {"cc", "c++"}};
    const char *options = strstr(command, " -"), *end = options ? options : strchr(command, 0);
    const char *base = end;
    while (base > command && !strchr("/ ", base[-1]))
        base--;
    enum language given = memmem(base, end - base, "++", 2) ? LANGUAGE_CXX : LANGUAGE_C;
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        const char *at = memmem(base, end - base, names[i][given], strlen(names[i][given]));
        if (at)
            return project_format(project, "%.*s%s%s", (int)(at - command), command,
                                  names[i][wanted], at + strlen(names[i][given]));
    }
    return command;
}

static const char *default_compiler(struct project *project) {
    const char *rustc = rustc_of_build(project), *cc = setting("CC", NULL),
               *cxx = setting("CXX", NULL);
    if (rustc || cc)
        return rustc ? rustc : cc;
    return cxx ? driver_for(project, cxx, LANGUAGE_C) : default_clang();
}

// Both languages get the same flags, and those fit one compiler.
static const char *choose_cxx(struct project *project) {
    const char *own = driver_for(project, project->cc, LANGUAGE_CXX), *cxx = setting("CXX", NULL);
    if (!cxx || project->compiler.kind == COMPILER_RUSTC)
        return own;
    struct compiler other;
    error_free(compiler_identify(cxx, &other));
    if (other.kind == project->compiler.kind && other.version == project->compiler.version)
        return cxx;
    diagnose_warning(
        error_hint(error_new("$CXX is another compiler than %s, so %s is used", project->cc, own),
                   "name the one that you want with --compiler"));
    return own;
}

struct error *project_init(struct project *project) {
    project->cc = project->cc ? project->cc : default_compiler(project);
    TRY(compiler_identify(project->cc, &project->compiler));
    project->cxx = choose_cxx(project);
    TRY(compiler_check_channel(&project->compiler));
    project->hearth = realpath("/proc/self/exe", NULL);
    if (!project->hearth)
        return error_errno("cannot tell where hearth is installed");
    const char *temporary = getenv("TMPDIR");
    SCOPED(freep) char *folder =
        xasprintf("%s/hearth-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    if (!mkdtemp(folder))
        return error_hint(error_errno("%s: cannot create the directory", folder),
                          "set TMPDIR to a place with room for recordings");
    project->scratch = TAKE(folder);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void project_deinit(struct project *project) {
    if (project->scratch)
        nftw(project->scratch, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    free(project->scratch);
    free(project->hearth);
    vector_deinit(&project->binaries);
    arena_deinit(&project->strings);
}

struct error *project_hearth(struct project *project, const char *title,
                             const char *const *arguments, struct buffer *output) {
    SCOPED(vector_deinit) struct words words = {0};
    VECTOR_PUSH(&words, project->hearth);
    do
        VECTOR_PUSH(&words, *arguments);
    while (*arguments++);
    return process_run((struct process_job){title, words.items, .output = output}, NULL);
}

struct error *project_ask_hearth(struct project *project, const char *title,
                                 const char *const *arguments, json_object **answer) {
    SCOPED(buffer_deinit) struct buffer output = {0};
    TRY(project_hearth(project, title, arguments, &output));
    *answer = json_tokener_parse(buffer_string(&output));
    return NULL;
}

static struct error *ask_for_flags(struct project *project, const char *const *request,
                                   struct buffer *flags) {
    SCOPED(vector_deinit) struct words words = {0};
    VECTOR_PUSH(&words, project->hearth);
    for (; *request; request++)
        VECTOR_PUSH(&words, *request);
    VECTOR_PUSH(&words, project_format(project, "--compiler=%s", project->cc));
    VECTOR_PUSH(&words, NULL);
    TRY(process_run(
        (struct process_job){"hearth flags", words.items, .output = flags, .shows_errors = true},
        NULL));
    flags->count -= flags->count > 0; // its newline
    return NULL;
}

// Setting CFLAGS takes the place of a build's default level of optimisation, so one comes first.
static void set_flags(struct project *project, const char *flags, struct words *environment) {
    static const char *const names[] = {"CFLAGS", "CXXFLAGS", "LDFLAGS"};
    if (project->compiler.kind == COMPILER_RUSTC) {
        VECTOR_PUSH(environment,
                    project_format(project, "RUSTFLAGS=%s %s", setting("RUSTFLAGS", ""), flags));
        return;
    }
    for (size_t i = 0; i < ARRAY_COUNT(names); i++)
        VECTOR_PUSH(environment, project_format(project, "%s=-O2 %s %s", names[i],
                                                setting(names[i], ""), flags));
    VECTOR_PUSH(environment, project_format(project, "CC=%s", project->cc));
    VECTOR_PUSH(environment, project_format(project, "CXX=%s", project->cxx));
}

static struct error *environment_for(struct project *project, const char *const *request,
                                     struct words *environment) {
    SCOPED(buffer_deinit) struct buffer flags = {0};
    if (request)
        TRY(ask_for_flags(project, request, &flags));
    set_flags(project, buffer_string(&flags), environment);
    size_t own = environment->count;
    for (char **entry = environ; *entry; entry++) {
        bool is_replaced = false;
        for (size_t i = 0; i < own; i++)
            is_replaced |= strncmp(*entry, environment->items[i], strcspn(*entry, "=") + 1) == 0;
        if (!is_replaced)
            VECTOR_PUSH(environment, *entry);
    }
    VECTOR_PUSH(environment, NULL);
    return NULL;
}

// The usual reasons why a build works, but not with the flags. The first variable holds them.
static const char *build_hint(const struct project *project, const struct words *environment) {
    if (project->compiler.kind == COMPILER_RUSTC)
        return NULL;
    if (strchr(environment->items[0], '\''))
        return "the flags hold a quoted path: put eval before a command that expands them, or "
               "give -o a path with no spaces";
    return "make the build succeed with $CC and $CFLAGS; for a Makefile that sets its own "
           "compiler, try 'make -B CC=\"$CC\"'";
}

static struct error *run_with_flags(struct project *project, const char *title, const char *command,
                                    const char *const *request) {
    SCOPED(vector_deinit) struct words environment = {0};
    TRY(environment_for(project, request, &environment));
    const char *hint =
        request && command == project->build ? build_hint(project, &environment) : NULL;
    return process_run((struct process_job){title, SHELL_COMMAND(command),
                                            .environment = (char **)environment.items,
                                            .hint = hint},
                       NULL);
}

bool project_has_made(const struct project *project, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    int order = COMPARE(status.st_ctim.tv_sec, project->built_at.tv_sec);
    return (order ? order : COMPARE(status.st_ctim.tv_nsec, project->built_at.tv_nsec)) >= 0;
}

struct error *error_nothing_rebuilt(const char *what) {
    return error_hint(error_new("the build did not rebuild %s", what),
                      "new flags alone rebuild nothing, so make --build start afresh, as with "
                      "'make -B' or 'make clean && make'");
}

struct error *error_flags_ignored(const char *binary, const char *sign) {
    return error_hint(error_new("%s: the build ignored Hearth's flags: %s", binary, sign),
                      "make --build compile every file anew with $CC $CFLAGS or $CXX $CXXFLAGS, "
                      "link with $LDFLAGS, and not strip; for a Makefile that sets its own, try "
                      "'make -B CC=\"$CC\" CFLAGS=\"$CFLAGS\" LDFLAGS=\"$LDFLAGS\"'");
}

struct error *project_build(struct project *project, const char *title,
                            const char *const *request) {
    // Files are stamped by a clock that moves in steps. One step sets the last build's apart.
    struct timespec step;
    clock_getres(CLOCK_REALTIME_COARSE, &step);
    nanosleep(&step, NULL);
    nanosleep(&step, NULL);
    clock_gettime(CLOCK_REALTIME_COARSE, &project->built_at);
    TRY(run_with_flags(project, title, project->build, request));
    VECTOR_FOR_EACH (path, &project->binaries)
        if (!project_has_made(project, *path))
            return error_nothing_rebuilt(*path);
    return NULL;
}

// A test may build too, and must then do so alike.
struct error *project_test(struct project *project, const char *const *request) {
    return run_with_flags(project, "the test", project->test, request);
}

static char *copy_path(const struct project *project, const char *name, const char *const *binary) {
    return xasprintf("%s/%s-%td", project->scratch, name, binary - project->binaries.items);
}

static struct error *copy_binaries(struct project *project, const char *name, bool is_back) {
    VECTOR_FOR_EACH (path, &project->binaries) {
        SCOPED(freep) char *copy = copy_path(project, name, path);
        SCOPED(file_unmap) struct text contents = {0};
        TRY(file_map(is_back ? copy : *path, &contents));
        TRY(file_replace(is_back ? *path : copy, contents));
    }
    return NULL;
}

struct error *project_save(struct project *project, const char *name) {
    return copy_binaries(project, name, false);
}

struct error *project_restore(struct project *project, const char *name) {
    return copy_binaries(project, name, true);
}

struct error *project_has_code_of(const struct project *project, const char *name, bool *is_same) {
    *is_same = true;
    VECTOR_FOR_EACH (path, &project->binaries) {
        SCOPED(freep) char *copy = copy_path(project, name, path);
        SCOPED(binary_closep) struct binary *now = NULL, *saved = NULL;
        TRY(binary_open(*path, NULL, &now));
        TRY(binary_open(copy, NULL, &saved));
        *is_same &= text_equal(binary_section_contents(now, ".text"),
                               binary_section_contents(saved, ".text"));
    }
    return NULL;
}
