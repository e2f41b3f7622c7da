#include "report/export.h"
#include "hearth/command.h"
#include "layout/memprof.h"
#include "profile/io.h"
#include "support/io/file.h"

// In the order of `writers`.
#define FORMAT_NAMES "memprof|callgrind|folded|bolt|pprof"

static struct error *(*const writers[])(const struct profile *, struct warnings *,
                                        struct buffer *) = {
    memprof_write, callgrind_write, folded_write, bolt_write, pprof_write,
};

enum { OPTION_FORMAT = OPTION_LONG_ONLY };

static const struct command_option options[] = {
    {OPTION_FORMAT, "format", FORMAT_NAMES, "the format to write"},
    {'o', "output", "FILE", "write here (default: standard output)"},
    {0},
};

static struct error *export(const char *path, int format, const char *output) {
    SCOPED(profile_deinit) struct profile profile = {0};
    SCOPED(warnings_deinit) struct warnings warnings = {0};
    SCOPED(buffer_deinit) struct buffer out = {0};
    TRY(profile_read(&profile, path));
    TRY(error_wrap(writers[format](&profile, &warnings, &out), "%s", path));
    diagnose_warnings(&warnings);
    return file_replace(output, buffer_text(&out));
}

static int run(struct arguments *arguments) {
    const char *output = "-";
    int format = -1;
    for (int key; (key = arguments_next(arguments));) {
        if (key == OPTION_FORMAT)
            format = arguments_choice(arguments);
        else
            output = arguments->value;
    }
    const char *path = arguments_only_operand(arguments, "profile");
    if (format < 0)
        usage_error(arguments, "expected --format " FORMAT_NAMES);
    return diagnose(export(path, format, output));
}

const struct command export_command = {
    .name = "export",
    .summary = "write a profile in another tool's format",
    .usage = "PROFILE --format NAME [-o FILE]",
    .description = "Writes a profile for another tool to read.\n"
                   "\n"
                   "  memprof    LLVM's data-access YAML, for builds that cannot load the plugin\n"
                   "  callgrind  functions, lines and calls, for KCachegrind\n"
                   "  folded     stacks, for flame-graph tools\n"
                   "  bolt       branches of the recorded binary, for llvm-bolt -pa -p FILE\n"
                   "  pprof      stacks or lines, for pprof and the tools that read its format\n"
                   "\n"
                   "  hearth export app.prof --format memprof -o data.yaml\n"
                   "  llvm-profdata merge --memprof-version=4 data.yaml -o data.profdata",
    .options = options,
    .run = run,
};
