#include "hearth/flags/flags.h"
#include "hearth/command.h"
#include "hearth/second_round.h"
#include "profile/format/gcov.h"
#include "profile/io.h"
#include "support/io/file.h"

#include <stdio.h>
#include <unistd.h>

enum {
    OPTION_RECORD = OPTION_LONG_ONLY,
    OPTION_COMPILE,
    OPTION_LINK,
    OPTION_LINKER,
    OPTION_COMPILER,
    OPTION_NO_PLUGIN,
    OPTION_MIMALLOC,
    OPTION_HUGE_PAGES,
};

enum { LAYOUT_LLVM = 22 }; // the first whose plugin can lay out blocks

static const struct command_option options[] = {
    {OPTION_RECORD, "record", NULL,
     "print the flags for a build that is to be recorded: the first, or with a profile the second"},
    {OPTION_COMPILE, "compile", NULL, "print only the flags for compiling"},
    {OPTION_LINK, "link", NULL, "print only the flags for linking"},
    {OPTION_COMPILER, "compiler", "PROGRAM", "the clang, gcc or rustc to serve (default: $CC)"},
    {OPTION_LINKER, "linker", "lld|bfd|mold", "the linker for clang to use (default: lld)"},
    {OPTION_NO_PLUGIN, "no-plugin", NULL, "leave out the plugin, and so the placement of data"},
    {OPTION_MIMALLOC, "mimalloc", NULL, "link the allocator mimalloc, which must be installed"},
    {OPTION_HUGE_PAGES, "huge-pages", NULL, "ask for huge pages under the heap and the hot code"},
    {0},
};

struct request {
    const char *profile, *compiler; // or null
    bool record, compile, link, no_plugin, mimalloc, huge_pages;
};

// The profile is still of use without the plugin, so a missing one is only a warning.
static void add_plugin_flags(struct flags *flags, const struct profile *profile, const char *path) {
    struct error *loss = flags_for_plugin(flags, path);
    if (!loss && flags->linker == LINKER_MOLD && TABLE_COUNT(&profile->tables, accesses))
        loss = error_hint(error_new("mold reads no linker script, so hot data is ordered only "
                                    "roughly, and vtables and jump tables are not gathered"),
                          "use --linker lld or --linker bfd for the whole layout");
    diagnose_warning(loss);
}

static struct error *add_second_round_flags(struct flags *flags, const struct profile *profile,
                                            const char *path) {
    TRY(second_round_check(profile, path));
    if (flags->plugin_llvm < LAYOUT_LLVM)
        return error_hint(error_new("a second round needs the plugin, for LLVM %d", LAYOUT_LLVM),
                          "build with hearth flags PROFILE, and lay that out with llvm-bolt");
    flags_for_second_round(flags);
    return NULL;
}

static void warn_of_unused_layout(const struct flags *flags, const struct profile *profile,
                                  const char *path) {
    if (TABLE_COUNT(&profile->tables, blocks) && flags->plugin_llvm < LAYOUT_LLVM)
        diagnose_warning(error_new("%s: dropped the block layout, which needs the plugin, "
                                   "for LLVM %d",
                                   path, LAYOUT_LLVM));
}

static struct error *add_clang_flags(struct flags *flags, const struct request *request,
                                     const struct profile *profile, const char *absolute) {
    flags_for_linker(flags);
    flags_add(&flags->both, "-fprofile-sample-use=%s", absolute);
    // This lists the profile in -MD's output, so that make and ninja follow it. sccache does not
    // hash a sample profile, and this also keeps it from serving an object made with an old one.
    flags_add(&flags->compile, "-Xclang");
    flags_add(&flags->compile, "-fdepfile-entry=%s", absolute);
    if (!request->no_plugin)
        add_plugin_flags(flags, profile, absolute);
    flags_for_code(flags, profile);
    if (request->record)
        return add_second_round_flags(flags, profile, request->profile);
    warn_of_unused_layout(flags, profile, request->profile);
    return NULL;
}

static struct error *add_profile_flags(struct flags *flags, const struct request *request) {
    const char *path = request->profile;
    SCOPED(buffer_deinit) struct buffer bytes = {0};
    SCOPED(profile_deinit) struct profile profile = {0};
    TRY(file_read(path, &bytes));
    bool is_for_gcc = gcov_profile_version(buffer_text(&bytes));
    struct error *flaw = error_wrap(profile_decode(&profile, buffer_text(&bytes)), "%s", path);
    if (flaw && !is_for_gcc)
        return flaw;
    diagnose_warning(flaw); // create_gcov may have made it

    // The profile knows better than a $CC that may have been set for another purpose.
    if (is_for_gcc != (flags->compiler.kind == COMPILER_GCC)) {
        struct error *mismatch = error_hint(
            error_new("%s: this profile is for %s", path, is_for_gcc ? "GCC" : "clang and rustc"),
            "for %s, convert the recording %s --format gcov", is_for_gcc ? "LLVM" : "GCC",
            is_for_gcc ? "without" : "with");
        if (request->compiler)
            return mismatch;
        if (flags->compiler.version)
            diagnose_warning(mismatch);
        else
            error_free(mismatch);
        flags->compiler = (struct compiler){.kind = is_for_gcc ? COMPILER_GCC : COMPILER_CLANG};
    }
    if (request->record && flags->compiler.kind != COMPILER_CLANG)
        return error_hint(error_new("a second round needs clang"), "leave out --record");

    // A build may compile in any directory.
    SCOPED(freep) char *directory = *path == '/' ? NULL : getcwd(NULL, 0);
    SCOPED(freep) char *absolute = directory ? xasprintf("%s/%s", directory, path) : xstrdup(path);
    if (flags->compiler.kind == COMPILER_CLANG)
        return add_clang_flags(flags, request, &profile, absolute);
    if (flags->compiler.kind == COMPILER_GCC)
        return flags_for_gcc(flags, buffer_text(&bytes), absolute);
    TRY(flags_for_rustc(flags, absolute));
    if (!request->no_plugin)
        diagnose_warning(flags_for_rustc_plugin(flags, absolute));
    return NULL;
}

static void add_recording_flags(struct flags *flags) {
    if (flags->compiler.kind == COMPILER_GCC) {
        flags_for_gcc_recording(flags);
    } else if (flags->compiler.kind == COMPILER_RUSTC) {
        flags_for_rustc_recording(flags);
    } else {
        flags_for_linker(flags);
        flags_for_recording(flags);
    }
}

// Builds pass the same flags to commands that only assemble, compile or link. ccache reorders
// flags, so a pair that encloses ours would not keep clang from warning of the unused ones.
static void print_flags(struct flags *flags, bool compile, bool link) {
    SCOPED(freep) char *all =
        xasprintf("%s%s%s%s", flags->compiler.kind == COMPILER_CLANG ? " -Qunused-arguments" : "",
                  buffer_string(&flags->both), compile ? buffer_string(&flags->compile) : "",
                  link ? buffer_string(&flags->link) : "");
    puts(*all ? all + 1 : all);
}

static struct error *answer(struct flags *flags, const struct request *request) {
    if (request->compiler)
        TRY(compiler_identify(request->compiler, &flags->compiler));
    else if (getenv("CC") && *getenv("CC"))
        diagnose_warning(compiler_identify(getenv("CC"), &flags->compiler));
    diagnose_warning(compiler_check_channel(&flags->compiler));
    if (!request->compiler && !request->profile && flags->compiler.kind != COMPILER_CLANG)
        diagnose_warning(error_hint(error_new("these flags are for $CC, which is not clang"),
                                    "name the build's compiler with --compiler"));
    if (request->profile)
        TRY(add_profile_flags(flags, request));
    else
        add_recording_flags(flags);
    if (request->mimalloc)
        flags_for_mimalloc(flags);
    if (request->huge_pages)
        TRY(flags_for_huge_pages(flags));
    print_flags(flags, request->compile || !request->link, request->link || !request->compile);
    return NULL;
}

static int run(struct arguments *arguments) {
    SCOPED(flags_deinit) struct flags flags = {0};
    struct request request = {0};
    for (int key; (key = arguments_next(arguments));) {
        if (key == OPTION_LINKER)
            flags.linker = arguments_choice(arguments);
        request.compiler = key == OPTION_COMPILER ? arguments->value : request.compiler;
        request.record |= key == OPTION_RECORD;
        request.compile |= key == OPTION_COMPILE;
        request.link |= key == OPTION_LINK;
        request.mimalloc |= key == OPTION_MIMALLOC;
        request.huge_pages |= key == OPTION_HUGE_PAGES;
        request.no_plugin |= key == OPTION_NO_PLUGIN;
    }
    if (arguments->operand_count > 1 || (!arguments->operand_count && !request.record))
        usage_error(arguments, "expected --record, or one profile, or both");
    request.profile = arguments->operands[0];
    if (request.profile && strcmp(request.profile, "-") == 0)
        usage_error(arguments, "the compiler needs the profile in a file, not on standard input");
    return diagnose(answer(&flags, &request));
}

const struct command flags_command = {
    .name = "flags",
    .summary = "print the compiler and linker flags for a build",
    .usage = "[--record] [PROFILE] [--compile | --link] [OPTION]...",
    .description =
        "Prints the compiler's flags, on one line, for the build that is to be recorded or for "
        "the one that uses a profile. None of them changes what a program means.\n"
        "\n"
        "  clang-22 -O2 $(hearth flags --record) *.c -o app\n"
        "  clang-22 -O2 $(hearth flags app.prof) *.c -o app\n"
        "  gcc -O2 $(hearth flags --compiler gcc app.afdo) *.c -o app\n"
        "  RUSTFLAGS=$(hearth flags --compiler rustc app.prof) cargo build --release\n"
        "\n"
        "A path that needs it is quoted for the shell. make reads such quotes; at a "
        "prompt, put eval before the command.",
    .options = options,
    .run = run,
};
