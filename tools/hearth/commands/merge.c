#include "hearth/command.h"
#include "layout/store.h"
#include "profile/format/gcov.h"
#include "profile/merge_files.h"
#include "support/io/file.h"

#include <sys/stat.h>

enum { OPTION_WEIGHTED = OPTION_LONG_ONLY, OPTION_FORMAT, OPTION_COMPRESS, MOST_THREADS = 1024 };

static const struct command_option options[] = {
    {'o', "output", "FILE", "write the sum here; it may be one of the inputs"},
    {OPTION_WEIGHTED, "weighted-input", "N,FILE", "add this profile N times; may be repeated"},
    {'f', "input-files", "FILE", "read inputs from this list: PROFILE or N,PROFILE on each line"},
    {OPTION_FORMAT, "format", PROFILE_FORMAT_NAMES,
     "text leaves Hearth's sections out; gcov is for GCC 12 to 15, and gcov3 for 16"},
    {OPTION_COMPRESS, "compress", NULL, "compress the sections"},
    {'j', "threads", "N", "use at most N threads (default: one for each processor)"},
    {0},
};

struct request {
    struct merge_inputs inputs;
    struct arena paths;
    const char *output;
    struct write_options how;
    unsigned threads;
};

static void request_deinit(struct request *request) {
    vector_deinit(&request->inputs);
    arena_deinit(&request->paths);
}

static void add_input(struct request *request, struct text path, uint64_t weight) {
    VECTOR_PUSH(&request->inputs,
                (struct merge_input){arena_copy(&request->paths, path.data, path.size), weight});
}

// Takes "N," off the front of `entry`, if it is there.
static bool take_weight(struct text *entry, uint64_t *weight) {
    struct text rest = *entry;
    if (!text_take_decimal(&rest, weight))
        return false;
    rest = text_trim(rest);
    if (!text_take_prefix(&rest, ","))
        return false;
    *entry = text_trim(rest);
    return true;
}

static void add_weighted(struct request *request, const struct arguments *arguments) {
    struct text entry = text_from(arguments->value);
    uint64_t weight;
    if (!take_weight(&entry, &weight) || !weight || !entry.size)
        usage_error(arguments,
                    "--weighted-input takes a whole number from 1, a comma and a "
                    "profile, not '%s'",
                    arguments->value);
    add_input(request, entry, weight);
}

static struct error *add_listed(struct request *request, const char *path) {
    SCOPED(buffer_deinit) struct buffer list = {0};
    TRY(file_read(path, &list));
    struct text rest = text_skip_bom(buffer_text(&list)), entry;
    size_t known = request->inputs.count;
    for (size_t line = 1; text_take_line(&rest, &entry); line++) {
        entry = text_trim(entry);
        uint64_t weight;
        if (!entry.size || text_starts_with(entry, "#"))
            continue;
        if (!take_weight(&entry, &weight))
            weight = 1;
        if (!weight || !entry.size || memchr(entry.data, 0, entry.size))
            return error_hint(error_new("%s:%zu: not an entry of a list of profiles", path, line),
                              "write PROFILE, or N,PROFILE with a weight of at least 1");
        add_input(request, entry, weight);
    }
    if (request->inputs.count == known)
        return error_hint(error_new("%s: the list is empty", path), "name a profile on each line");
    return NULL;
}

// GCC could not read the sum of its profiles in any other format. A pipe cannot be looked into.
static enum profile_format default_format(const char *input) {
    struct stat status;
    SCOPED(file_unmap) struct text bytes = {0};
    if (stat(input, &status) == 0 && S_ISREG(status.st_mode))
        error_free(file_map(input, &bytes));
    uint32_t version = gcov_profile_version(bytes);
    return !version ? PROFILE_EXTBINARY : version < 3 ? PROFILE_GCOV2 : PROFILE_GCOV3;
}

static struct error *parse(struct request *request, struct arguments *arguments) {
    bool has_format = false;
    for (int key; (key = arguments_next(arguments));) {
        has_format |= key == OPTION_FORMAT;
        if (key == 'o')
            request->output = arguments->value;
        else if (key == OPTION_WEIGHTED)
            add_weighted(request, arguments);
        else if (key == 'f')
            TRY(add_listed(request, arguments->value));
        else if (key == OPTION_FORMAT)
            request->how.format = arguments_choice(arguments);
        else if (key == OPTION_COMPRESS)
            request->how.compress = true;
        else
            request->threads = arguments_integer(arguments, 1, MOST_THREADS);
    }
    for (char **operand = arguments->operands; *operand; operand++)
        add_input(request, text_from(*operand), 1);
    if (!request->inputs.count)
        usage_error(arguments, "expected at least one profile");
    if (!request->output)
        usage_error(arguments, "expected -o FILE");
    if (!has_format)
        request->how.format = default_format(request->inputs.items[0].path);
    return NULL;
}

// Other counts make other code.
static void drop_layout(struct profile *sum, struct warnings *warnings) {
    if (TABLE_COUNT(&sum->tables, blocks))
        warnings_add(warnings, error_hint(error_new("dropped the block layout, which no longer "
                                                    "matches the code that this profile gives"),
                                          "repeat the second round with the merged profile"));
    table_deinit(&sum->tables.by_id[TABLE_blocks]);
    table_deinit(&sum->tables.by_id[TABLE_edges]);
}

static struct error *merge(struct arguments *arguments) {
    SCOPED(request_deinit) struct request request = {0};
    SCOPED(profile_deinit) struct profile sum = {0};
    SCOPED(diagnose_warnings) struct warnings warnings = {0};
    TRY(parse(&request, arguments));
    TRY(profile_merge_files(&sum, &request.inputs, request.threads, &warnings));
    if (request.how.format == PROFILE_TEXT && TABLE_COUNT(&sum.tables, accesses))
        warnings_add(&warnings, error_hint(error_new("text cannot hold the data accesses"),
                                           "leave out --format to keep them"));
    if (request.inputs.count > 1 || request.inputs.items->weight > 1 ||
        request.how.format == PROFILE_TEXT)
        drop_layout(&sum, &warnings);
    return plan_write_profile(&sum, &request.how, request.output);
}

static int run(struct arguments *arguments) {
    return diagnose(merge(arguments));
}

const struct command merge_command = {
    .name = "merge",
    .summary = "add profiles together",
    .usage = "PROFILE... -o FILE [OPTION]...",
    .description = "Sums Hearth's profiles and LLVM's own, data accesses included. Any order and "
                   "any grouping of the inputs gives the same bytes, so merges can form a tree.\n"
                   "\n"
                   "  hearth merge host-*.prof -o app.prof\n"
                   "  hearth merge old.prof --weighted-input 3,new.prof -o app.prof",
    .options = options,
    .run = run,
};
