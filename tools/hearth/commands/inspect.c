#include "hearth/command.h"
#include "report/json.h"
#include "support/text/quote.h"
#include "tally/contents.h"

#include <inttypes.h>
#include <stdio.h>

enum { OPTION_JSON = OPTION_LONG_ONLY };

enum { MOST_ROWS = 20, NANOSECONDS = 1000000000 };

static void print_row(uint64_t samples, const char *name, const char *detail) {
    SCOPED(freep) char *printable = quote_for_terminal(name);
    printf("%10" PRIu64 "  %s%s%s\n", samples, printable, *detail ? "  " : "", detail);
}

static void print_rest(size_t count) {
    if (count > MOST_ROWS)
        printf("%10s  and %zu more, which --json lists\n", "", count - MOST_ROWS);
}

static void print_totals(const struct contents *contents) {
    SCOPED(freep) char *architecture = quote_for_terminal(contents->architecture);
    printf("%s%s%s: %" PRIu64 " sample%s", contents->format, *architecture ? " from " : "",
           architecture, contents->samples, plural(contents->samples));
    if (contents->last_time)
        printf(", from %.6f s to %.6f s", (double)contents->first_time / NANOSECONDS,
               (double)contents->last_time / NANOSECONDS);
    putchar('\n');
    if (contents->lost)
        printf("%" PRIu64 " more lost while recording\n", contents->lost);
    if (contents->aux_bytes)
        printf("%" PRIu64 " bytes of AUX data (a hardware trace), which Hearth skips\n",
               contents->aux_bytes);
}

static void print_event(const struct contents_event *event) {
    SCOPED(buffer_deinit) struct buffer detail = {0};
    const char *parts[] = {event->with_branches ? "branch stacks" : NULL,
                           event->with_callers ? "call stacks" : NULL,
                           event->with_accesses ? "data addresses" : NULL};
    for (size_t i = 0; i < ARRAY_COUNT(parts); i++)
        if (parts[i])
            buffer_printf(&detail, "%s%s", detail.count ? ", " : "with ", parts[i]);
    print_row(event->samples, *event->name ? event->name : "[unnamed]", buffer_string(&detail));
}

static void print_text(const struct contents *contents) {
    print_totals(contents);
    printf("\n%10s  event\n", "samples");
    VECTOR_FOR_EACH (event, &contents->events)
        print_event(event);
    if (contents->processes.count)
        printf("\n%10s  process\n", "samples");
    for (size_t i = 0; i < min_u64(contents->processes.count, MOST_ROWS); i++) {
        const struct contents_process *process = &contents->processes.items[i];
        SCOPED(freep) char *name = xasprintf("%" PRIu32 "%s%s", process->pid,
                                             *process->command ? " " : "", process->command);
        print_row(process->samples, name, "");
    }
    print_rest(contents->processes.count);
    printf("\n%10s  binary and build ID\n", "samples");
    for (size_t i = 0; i < min_u64(contents->binaries.count, MOST_ROWS); i++) {
        const struct contents_binary *binary = &contents->binaries.items[i];
        print_row(binary->samples, binary->path, build_id_format(&binary->build_id).string);
    }
    print_rest(contents->binaries.count);
}

static void add_lists(json_object *root, const struct contents *contents) {
    json_object *list = json_set_list(root, "events");
    VECTOR_FOR_EACH (event, &contents->events) {
        json_object *item = json_append_object(list);
        json_set_string(item, "name", event->name);
        json_set_count(item, "samples", event->samples);
        json_set_count(item, "with_branch_stack", event->with_branches);
        json_set_count(item, "with_call_stack", event->with_callers);
        json_set_count(item, "with_data_address", event->with_accesses);
    }
    list = json_set_list(root, "processes");
    VECTOR_FOR_EACH (process, &contents->processes) {
        json_object *item = json_append_object(list);
        json_set_count(item, "pid", process->pid);
        json_set_string(item, "command", process->command);
        json_set_count(item, "samples", process->samples);
    }
    list = json_set_list(root, "binaries");
    VECTOR_FOR_EACH (binary, &contents->binaries) {
        json_object *item = json_append_object(list);
        json_set_string(item, "path", binary->path);
        json_set_string(item, "build_id", build_id_format(&binary->build_id).string);
        json_set_count(item, "samples", binary->samples);
    }
}

static void print_json(const struct contents *contents) {
    SCOPED(json_releasep) json_object *root = json_new_object();
    json_set_string(root, "format", contents->format);
    json_set_string(root, "architecture", contents->architecture);
    json_set_count(root, "samples", contents->samples);
    json_set_count(root, "lost", contents->lost);
    json_set_count(root, "aux_bytes", contents->aux_bytes);
    json_set_count(root, "first_time_ns", contents->first_time);
    json_set_count(root, "last_time_ns", contents->last_time);
    add_lists(root, contents);
    print_json_document(root);
}

static struct error *inspect(const char *path, bool as_json) {
    SCOPED(diagnose_warnings) struct warnings warnings = {0};
    SCOPED(stream_closep) struct stream *input = NULL;
    SCOPED(contents_deinit) struct contents contents = {0};
    TRY(stream_open(path, &input));
    input->progress = progress_begin(input->name);
    TRY(contents_read(&contents, input, &warnings));
    progress_end();
    (as_json ? print_json : print_text)(&contents);
    return NULL;
}

static int run(struct arguments *arguments) {
    bool as_json = false;
    while (arguments_next(arguments))
        as_json = true;
    return diagnose(inspect(arguments_only_operand(arguments, "recording"), as_json));
}

const struct command inspect_command = {
    .name = "inspect",
    .summary = "list the events, processes and binaries in a recording",
    .usage = "RECORDING [--json]",
    .description = "Lists the events, processes and binaries in perf.data or in the text that perf "
                   "prints, each with its number of samples. Needs none of those binaries. "
                   "A RECORDING of - is standard input.",
    .options =
        (const struct command_option[]){
            {OPTION_JSON, "json", NULL, "print JSON, with nothing left out"},
            {0},
        },
    .run = run,
};
