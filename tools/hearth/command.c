#include "hearth/command.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum { HELP_WIDTH = 80, HELP_COLUMN = 28 };

static const struct command_option help_option = {'h', "help", NULL, "show this help"};

void usage_error(const struct arguments *arguments, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *message = xvasprintf(format, values);
    va_end(values);
    diagnose(
        error_hint(error_new("%s", message), "see hearth %s --help", arguments->command->name));
    free(message);
    exit(EXIT_BAD_USAGE);
}

// Fills lines from `column` on, starting each new one at `indent`.
static void print_filled(struct text words, int column, int indent) {
    struct text word;
    while (text_take_word(&words, &word)) {
        if (column > indent && column + 1 + (int)word.size > HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int gap = column < indent ? indent - column : column > indent;
        column += printf("%*s%.*s", gap, "", TEXT_ARGS(word));
    }
    putchar('\n');
}

static void print_option(const struct command_option *option) {
    int column = option->key < OPTION_LONG_ONLY ? printf("  -%c, ", option->key) : printf("      ");
    column += printf("--%s", option->name);
    if (option->value)
        column += printf(" %s", option->value);
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    print_filled(text_from(option->help), column, HELP_COLUMN);
}

static void print_help(const struct command *command) {
    printf("usage: hearth %s %s\n\n", command->name, command->usage);
    struct text rest = text_from(command->description), line;
    while (text_take_line(&rest, &line)) {
        if (text_starts_with(line, " "))
            printf("%.*s\n", TEXT_ARGS(line));
        else
            print_filled(line, 0, 0);
    }
    puts("\noptions:");
    for (const struct command_option *option = command->options; option->key; option++)
        print_option(option);
    print_option(&help_option);
}

static int next_key(const struct arguments *arguments) {
    SCOPED(vector_deinit) VECTOR(struct option) long_forms = {0};
    SCOPED(buffer_deinit) struct buffer short_forms = {0};
    buffer_put_string(&short_forms, arguments->command->stops_at_operand ? "+:h" : ":h");
    for (const struct command_option *option = arguments->command->options; option->key; option++) {
        int takes = option->value ? required_argument : no_argument;
        VECTOR_PUSH(&long_forms, (struct option){option->name, takes, NULL, option->key});
        if (option->key < OPTION_LONG_ONLY)
            buffer_printf(&short_forms, "%c%s", option->key, option->value ? ":" : "");
    }
    VECTOR_PUSH(&long_forms, (struct option){help_option.name, no_argument, NULL, help_option.key});
    VECTOR_PUSH(&long_forms, (struct option){0});
    return getopt_long(arguments->argc, arguments->argv, buffer_string(&short_forms),
                       long_forms.items, NULL);
}

int arguments_next(struct arguments *arguments) {
    int key = next_key(arguments);
    if (key == -1) {
        arguments->operands = arguments->argv + optind;
        arguments->operand_count = arguments->argc - optind;
        return 0;
    }
    if (key == help_option.key) {
        print_help(arguments->command);
        exit(0);
    }
    const char *word = arguments->argv[optind - 1];
    if (key == ':')
        usage_error(arguments, "%s needs a value", word);
    if (key == '?' && optopt && strncmp(word, "--", 2) != 0)
        usage_error(arguments, "unknown option -%c", optopt);
    if (key == '?')
        usage_error(arguments, "unknown option %s", word);
    for (arguments->option = arguments->command->options; arguments->option->key != key;)
        arguments->option++;
    arguments->value = optarg;
    return key;
}

int arguments_choice(const struct arguments *arguments) {
    const char *choice = arguments->option->value;
    for (int position = 0; *choice; position++) {
        size_t length = strcspn(choice, "|");
        if (text_is((struct text){choice, length}, arguments->value))
            return position;
        choice += length + (choice[length] == '|');
    }
    usage_error(arguments, "--%s takes %s, not '%s'", arguments->option->name,
                arguments->option->value, arguments->value);
}

uint64_t arguments_integer(const struct arguments *arguments, uint64_t least, uint64_t most) {
    uint64_t value;
    if (text_to_decimal(text_from(arguments->value), &value) && value >= least && value <= most)
        return value;
    usage_error(arguments, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                arguments->option->name, least, most, arguments->value);
}

double arguments_real(const struct arguments *arguments, double least, double most) {
    char *end;
    double value = strtod(arguments->value, &end);
    if (end != arguments->value && !*end && value >= least && value <= most)
        return value;
    usage_error(arguments, "--%s takes a number from %g to %g, not '%s'", arguments->option->name,
                least, most, arguments->value);
}

uint64_t arguments_size(const struct arguments *arguments, uint64_t least) {
    static const char *const units[] = {"", "k", "m", "g", "t"};
    char *end;
    double value = strtod(arguments->value, &end);
    for (size_t power = 0; power < ARRAY_COUNT(units); power++) {
        const char *rest = end + strlen(units[power]);
        double bytes = value * (double)((uint64_t)1 << 10 * power);
        if (strncasecmp(end, units[power], strlen(units[power])) == 0 &&
            (!*rest || strcasecmp(rest, "b") == 0 || strcasecmp(rest, "ib") == 0) &&
            bytes >= (double)least && bytes < (double)INT64_MAX)
            return (uint64_t)bytes;
    }
    usage_error(arguments,
                "--%s takes at least %" PRIu64 " bytes, with K, M or G for more, not '%s'",
                arguments->option->name, least, arguments->value);
}

const char *arguments_only_operand(const struct arguments *arguments, const char *what) {
    if (arguments->operand_count != 1)
        usage_error(arguments, "expected one %s, but got %zu", what, arguments->operand_count);
    return arguments->operands[0];
}

void print_json_document(json_object *root) {
    SCOPED(buffer_deinit) struct buffer text = {0};
    json_write(root, &text);
    fputs(buffer_string(&text), stdout);
}
