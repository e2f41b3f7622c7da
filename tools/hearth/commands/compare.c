#include "hearth/command.h"
#include "hearth/timing.h"

#include <stdio.h>

enum { OPTION_TIME = OPTION_LONG_ONLY, OPTION_PAIRS, OPTION_JSON, MOST_PAIRS = 100000 };

static const struct command_option options[] = {
    {OPTION_TIME, "time", "SECONDS",
     "give up after this long (default: 20, or 20 pairs if longer)"},
    {OPTION_PAIRS, "pairs", "N", "instead, time exactly N pairs, for a narrower interval"},
    {OPTION_JSON, "json", NULL, "print JSON"},
    {0},
};

static void print_json(const struct contest_result *result) {
    SCOPED(json_releasep) json_object *root = json_new_object();
    contest_set_json(root, result);
    for (int side = 0; side < 2; side++) {
        json_object *cost = json_set_object(root, side ? "b" : "a");
        json_set_real(cost, "seconds", result->costs[side].seconds);
        json_set_real(cost, "cpu_seconds", result->costs[side].cpu_seconds);
        json_set_count(cost, "peak_bytes", result->costs[side].peak_bytes);
    }
    print_json_document(root);
}

static int run(struct arguments *arguments) {
    struct contest contest = {.titles = {"command A", "command B"}};
    bool as_json = false;
    for (int key; (key = arguments_next(arguments));) {
        if (key == OPTION_TIME)
            contest.seconds = arguments_real(arguments, 0.001, 1e9);
        else if (key == OPTION_PAIRS)
            contest.pairs = arguments_integer(arguments, 1, MOST_PAIRS);
        as_json |= key == OPTION_JSON;
    }
    if (arguments->operand_count != 2)
        usage_error(arguments, "expected two commands, each in quotes, but got %zu",
                    arguments->operand_count);
    if (contest.seconds && contest.pairs)
        usage_error(arguments, "give --time or --pairs, not both");
    contest.commands[0] = arguments->operands[0];
    contest.commands[1] = arguments->operands[1];
    struct contest_result result;
    struct error *err = contest_run(&contest, &result);
    if (err)
        return diagnose(err);
    SCOPED(freep) char *words = contest_describe(&result, "B", "A");
    if (as_json)
        print_json(&result);
    else
        printf("A takes %.3f s, and B %.3f s.\n%s\n", result.costs[0].seconds,
               result.costs[1].seconds, words);
    return 0;
}

const struct command compare_command = {
    .name = "compare",
    .summary = "tell which of two commands is faster",
    .usage = "'COMMAND A' 'COMMAND B' [OPTION]...",
    .description =
        "Runs two shell commands in pairs, each pair in a random order, until the answer "
        "is clear or the time is up. The speed-up is A's time over B's, and the verdict "
        "is said of B. The commands get no input, and their output is dropped.\n"
        "\n"
        "  hearth compare './old input.txt' './new input.txt'",
    .options = options,
    .run = run,
};
