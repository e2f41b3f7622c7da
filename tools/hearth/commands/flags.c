#include "hearth/flags/flags.h"
#include "hearth/command.h"
#include "hearth/second_round.h"
#include "profile/io.h"

#include <stdio.h>
#include <unistd.h>

enum {
    OPTION_RECORD = OPTION_LONG_ONLY,
    OPTION_COMPILE,
    OPTION_LINK,
    OPTION_LINKER,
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
    {OPTION_LINKER, "linker", "lld|bfd|mold", "the linker to use (default: lld)"},
    {OPTION_NO_PLUGIN, "no-plugin", NULL, "leave out the plugin, and so the placement of data"},
    {OPTION_MIMALLOC, "mimalloc", NULL, "link the allocator mimalloc, which must be installed"},
    {OPTION_HUGE_PAGES, "huge-pages", NULL, "ask for huge pages under the heap and the hot code"},
    {0},
};

// The profile is still of use without the plugin, so a missing one is only a warning.
static void add_plugin_flags(struct flags *flags, const struct profile *profile, const char *path) {
    SCOPED(warnings_deinit) struct warnings warnings = {0};
    struct error *loss = flags_for_plugin(flags, path);
    if (!loss && flags->linker == LINKER_MOLD && TABLE_COUNT(&profile->tables, accesses))
        loss = error_hint(error_new("mold reads no linker script, so hot data is ordered only "
                                    "roughly, and vtables and jump tables are not gathered"),
                          "use --linker lld or --linker bfd for the whole layout");
    if (loss)
        warnings_add(&warnings, loss);
    diagnose_warnings(&warnings);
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
    SCOPED(diagnose_warnings) struct warnings warnings = {0};
    if (TABLE_COUNT(&profile->tables, blocks) && flags->plugin_llvm < LAYOUT_LLVM)
        warnings_add(&warnings, error_new("%s: dropped the block layout, which needs the plugin, "
                                          "for LLVM %d",
                                          path, LAYOUT_LLVM));
}

static struct error *add_profile_flags(struct flags *flags, const char *path, bool with_plugin,
                                       bool record) {
    SCOPED(profile_deinit) struct profile profile = {0};
    TRY(profile_read(&profile, path));

    // A build may compile in any directory.
    SCOPED(freep) char *directory = *path == '/' ? NULL : getcwd(NULL, 0);
    SCOPED(freep) char *absolute = directory ? xasprintf("%s/%s", directory, path) : xstrdup(path);
    flags_add(&flags->both, "-fprofile-sample-use=%s", absolute);
    // This lists the profile in -MD's output, so that make and ninja follow it. sccache does not hash
    // a sample profile, and this also keeps it from serving an object that was made with an old one.
    flags_add(&flags->compile, "-Xclang");
    flags_add(&flags->compile, "-fdepfile-entry=%s", absolute);
    if (with_plugin)
        add_plugin_flags(flags, &profile, absolute);
    flags_for_code(flags, &profile);
    if (record)
        return add_second_round_flags(flags, &profile, path);
    warn_of_unused_layout(flags, &profile, path);
    return NULL;
}

// Builds pass the same flags to commands that only assemble, compile or link. ccache reorders flags,
// so a pair that encloses ours would not keep clang from warning of the unused ones.
static void print_flags(struct flags *flags, bool compile, bool link) {
    printf("-Qunused-arguments%s%s%s\n", buffer_string(&flags->both),
           compile ? buffer_string(&flags->compile) : "", link ? buffer_string(&flags->link) : "");
}

static int run(struct arguments *arguments) {
    SCOPED(flags_deinit) struct flags flags = {0};
    bool record = false, compile = false, link = false, with_plugin = true;
    bool with_mimalloc = false, with_huge_pages = false;
    for (int key; (key = arguments_next(arguments));) {
        if (key == OPTION_LINKER)
            flags.linker = arguments_choice(arguments);
        record |= key == OPTION_RECORD;
        compile |= key == OPTION_COMPILE;
        link |= key == OPTION_LINK;
        with_mimalloc |= key == OPTION_MIMALLOC;
        with_huge_pages |= key == OPTION_HUGE_PAGES;
        with_plugin &= key != OPTION_NO_PLUGIN;
    }
    if (arguments->operand_count > 1 || (!arguments->operand_count && !record))
        usage_error(arguments, "expected --record, or one profile, or both");
    if (arguments->operand_count && text_is(text_from(arguments->operands[0]), "-"))
        usage_error(arguments, "the compiler needs the profile in a file, not on standard input");

    flags_for_linker(&flags);
    struct error *err = NULL;
    if (!arguments->operand_count)
        flags_for_recording(&flags);
    else
        err = add_profile_flags(&flags, arguments->operands[0], with_plugin, record);
    if (with_mimalloc)
        flags_for_mimalloc(&flags);
    if (!err && with_huge_pages)
        err = flags_for_huge_pages(&flags);
    if (!err)
        print_flags(&flags, compile || !link, link || !compile);
    return diagnose(err);
}

const struct command flags_command = {
    .name = "flags",
    .summary = "print the compiler and linker flags for a build",
    .usage = "[--record] [PROFILE] [--compile | --link] [OPTION]...",
    .description = "Prints clang's flags, on one line, for the build that is to be recorded or for "
                   "the one that uses a profile. None of them changes what a program means.\n"
                   "\n"
                   "  clang-22 -O2 $(hearth flags --record) *.c -o app\n"
                   "  clang-22 -O2 $(hearth flags app.prof) *.c -o app\n"
                   "\n"
                   "A path that needs it is quoted for the shell. make reads such quotes; at a "
                   "prompt, put eval before the command.",
    .options = options,
    .run = run,
};
