// A subcommand of `hearth`. Its description drives option parsing and --help alike.
#pragma once

#include "common/diagnostics.h"
#include "report/json.h"

// An option whose key is a letter also has that short form. Give the others keys from here up.
enum { OPTION_LONG_ONLY = 256 };

struct command_option {
    int key;
    const char *name;
    const char *value; // "FILE", "DIR", choices as "a|b", another placeholder, or null for a switch
    const char *help;
};

struct arguments;

struct command {
    const char *name;
    const char *summary;
    const char *usage; // what follows "hearth NAME"
    const char *description;
    const struct command_option *options; // ended by a zero entry
    bool stops_at_operand;                // what follows the first operand is not Hearth's
    int (*run)(struct arguments *arguments);
};

struct arguments {
    const struct command *command;
    int argc;
    char **argv;

    const struct command_option *option; // the one just returned
    const char *value;

    char **operands; // once the options are exhausted; ended by null
    size_t operand_count;
};

// The key of the next option, or 0 after the last. Exits for --help and for a mistake.
int arguments_next(struct arguments *arguments);

// The current option's value, as a position among its choices or as a number. Exit for a mistake.
int arguments_choice(const struct arguments *arguments);
uint64_t arguments_integer(const struct arguments *arguments, uint64_t least, uint64_t most);
double arguments_real(const struct arguments *arguments, double least, double most);
uint64_t arguments_size(const struct arguments *arguments, uint64_t least); // such as 1.5G

// Exits unless there is exactly one operand, which `what` describes.
const char *arguments_only_operand(const struct arguments *arguments, const char *what);

_Noreturn PRINTF_LIKE(2) void usage_error(const struct arguments *arguments, const char *format,
                                          ...);

void print_json_document(json_object *root);

// Each is defined by its file in commands/.
extern const struct command check_command, compare_command, convert_command, diff_command,
    doctor_command, export_command, flags_command, inspect_command, merge_command, optimize_command,
    record_command, report_command, show_command;
