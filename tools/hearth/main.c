// Finds the subcommand and runs it.
#include "hearth/command.h"

#include <stdio.h>

// In the order of use.
static const struct command *const commands[] = {
    &optimize_command, &doctor_command,
    &record_command,   &inspect_command,
    &convert_command,  &flags_command,
    &compare_command,  &show_command,
    &report_command,   &diff_command,
    &check_command,    &merge_command,
    &export_command,   NULL,
};

static void print_overview(FILE *out) {
    fputs("usage: hearth COMMAND [OPTION]...\n\n"
          "Makes a native program faster from samples of how it really runs.\n\n"
          "commands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\noptions:\n"
          "  -h, --help     show this help; after a command, show that command's\n"
          "      --version  show the version\n",
          out);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_USAGE;
    }
    struct text word = text_from(argv[1]);
    if (text_is(word, "--help") || text_is(word, "-h") || text_is(word, "help")) {
        print_overview(stdout);
        return 0;
    }
    if (text_is(word, "--version")) {
        puts("hearth " HEARTH_VERSION);
        return 0;
    }
    for (const struct command *const *command = commands; *command; command++)
        if (text_is(word, (*command)->name))
            return (*command)->run(
                &(struct arguments){.command = *command, .argc = argc - 1, .argv = argv + 1});
    diagnose(error_hint(error_new("unknown command '%s'", argv[1]), "see hearth --help"));
    return EXIT_BAD_USAGE;
}

int main(int argc, char **argv) {
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    return diagnose(error_errno("standard output: cannot write"));
}
