#include "generate/generate.h"
#include "import/importer.h"
#include "profile/merge.h"
#include "support/io/file.h"

void import_cost(const struct importer *importer, const struct foreign_cost *cost,
                 const char *function, const char *file, uint32_t line, struct profile *profile) {
    const struct foreign_profile *foreign = importer->foreign;
    if (foreign->events.count == 1)
        return;
    struct name function_name = names_intern(&profile->names, function);
    struct name file_name = names_intern(&profile->names, file);
    for (size_t i = cost->first_count; i < cost->end_count; i++) {
        struct foreign_count count = foreign->counts.items[i];
        TABLE_ADD(&profile->tables, costs, .function = function_name, .file = file_name,
                  .line = line,
                  .event = importer_name(importer, profile, foreign->events.items[count.event]),
                  .count = count.count);
    }
}

// Instructions, unless the user chose, or the file has none.
static struct error *choose_event(struct importer *importer) {
    const struct foreign_profile *foreign = importer->foreign;
    const char *chosen = importer->options->event;
    SCOPED(buffer_deinit) struct buffer listed = {0};
    for (uint32_t i = 0; i < foreign->events.count; i++) {
        const char *event = foreign_string(foreign, foreign->events.items[i]);
        if (strcmp(event, chosen ? chosen : "Ir") == 0) {
            importer->event = i;
            return NULL;
        }
        buffer_printf(&listed, "%s%s", i ? ", " : "", event);
    }
    if (!chosen)
        return NULL;
    return error_hint(error_new("there is no event %s", chosen), "choose from %s",
                      buffer_string(&listed));
}

static struct error *add_binary(const struct importer *importer, struct binary *binary,
                                struct profile *profile, struct build_id *build_id) {
    SCOPED(profile_deinit) struct profile part = {0};
    SCOPED(finder_deinit) struct function_finder finder;
    finder_init(&finder, importer->foreign, binary);
    if (importer->foreign->is_tree)
        import_tree(importer, &finder, &part);
    else
        TRY(import_instructions(importer, &finder, &part));
    if (!profile->roots.count)
        *build_id = binary_info(binary)->build_id;
    return profile_merge(profile, &part, 1, NULL);
}

static struct error *open_binary(const struct importer *importer, const char *path,
                                 struct binary **binary) {
    TRY(binary_open(path, &importer->options->binary_options, binary));
    return binary_check_convertible(*binary);
}

// Callgrind gives the whole path of the program. Null unless that is there and has line tables.
static struct binary *find_program(const struct importer *importer) {
    const struct foreign_profile *foreign = importer->foreign;
    const char *program = path_base(foreign_string(foreign, foreign->program));
    const char *sysroot = importer->options->binary_options.sysroot;
    VECTOR_FOR_EACH (cost, &foreign->costs) {
        const char *object = foreign_string(foreign, cost->site.object);
        if (*object != '/' || strcmp(path_base(object), program) != 0)
            continue;
        SCOPED(freep) char *path = xasprintf("%s%s", sysroot ? sysroot : "", object);
        SCOPED(binary_closep) struct binary *binary = NULL;
        SCOPED(error_freep) struct error *err = open_binary(importer, path, &binary);
        return err ? NULL : TAKE(binary);
    }
    return NULL;
}

static void add_without_binary(struct importer *importer, struct profile *profile) {
    importer->lacks_binary = true;
    if (importer->foreign->is_tree)
        import_tree(importer, NULL, profile);
    else
        import_names(importer, profile);
    warnings_add(importer->options->warnings,
                 error_hint(error_new("%s: without the binary, the profile is for reading: clang "
                                      "needs mangled names, and lines within inlined code",
                                      importer->input),
                            "pass the program that ran with --binary"));
}

static struct error *add_code(struct importer *importer, struct profile *profile,
                              struct build_id *build_id) {
    const struct import_options *options = importer->options;
    for (size_t i = 0; i < options->binary_count; i++) {
        SCOPED(binary_closep) struct binary *binary = NULL;
        TRY(open_binary(importer, options->binaries[i], &binary));
        TRY(add_binary(importer, binary, profile, build_id));
    }
    if (options->binary_count)
        return NULL;
    SCOPED(binary_closep) struct binary *program = find_program(importer);
    if (program)
        return add_binary(importer, program, profile, build_id);
    add_without_binary(importer, profile);
    return NULL;
}

static struct account account_of(const struct importer *importer) {
    struct account account = {0};
    VECTOR_FOR_EACH (cost, &importer->foreign->costs) {
        uint64_t weight = importer_weight(importer, cost);
        uint8_t status = *importer_status(importer, cost);
        count_add(&account.samples, weight);
        count_add(status == COST_USED ? &account.used : &account.dropped[status], weight);
    }
    return account;
}

static struct error *error_nothing_used(const struct importer *importer, const struct run *run) {
    if (!run->account.samples)
        return error_hint(error_new("it counts no %s", run->event),
                          "profile a run that does some work");
    return error_hint(
        error_new("none of its functions is in %s, with line tables",
                  importer->options->binary_count ? importer->options->binaries[0] : "the program"),
        "pass the program that ran, built with $(hearth flags --record)");
}

static struct error *add_foreign(struct importer *importer, struct profile *sum, struct run *run) {
    const struct foreign_profile *foreign = importer->foreign;
    const struct import_options *options = importer->options;
    if (!foreign->events.count)
        return error_new("it names no events");
    TRY(choose_event(importer));
    SCOPED(profile_deinit) struct profile part = {0};
    struct build_id build_id = {0};
    TRY(add_code(importer, &part, &build_id));

    struct name event = importer_name(importer, sum, foreign->events.items[importer->event]);
    *run = (struct run){.id = foreign->id,
                        .method = foreign->method,
                        .event = names_string(&sum->names, event),
                        .account = account_of(importer)};
    if (!part.roots.count)
        return error_nothing_used(importer, run);
    const char *binary =
        options->binary_count ? options->binaries[0] : foreign_string(foreign, foreign->program);
    generate_run(run, path_base(binary), &build_id, &part);
    return profile_merge(sum, &part, 1, NULL);
}

struct error *import_profile(struct stream *input, const struct import_options *options,
                             struct profile *sum, struct import_result *result) {
    SCOPED(foreign_deinit) struct foreign_profile foreign = {0};
    TRY(foreign_read(&foreign, input, options->warnings));
    SCOPED(freep) uint8_t *statuses = xcalloc(foreign.costs.count, 1);
    for (size_t i = 0; i < foreign.costs.count; i++)
        statuses[i] = DROP_OTHER_BINARY;
    struct importer importer = {&foreign, options, input->name, .statuses = statuses};
    TRY(error_wrap(add_foreign(&importer, sum, &result->run), "%s", input->name));
    result->lacked_binary = importer.lacks_binary;
    if (foreign.is_tree)
        warnings_add(options->warnings,
                     error_hint(error_new("%s: times of whole functions can drive their heat and "
                                          "order, but not inlining, branches or data placement",
                                          input->name),
                                "for those, record with hearth record or perf record"));
    return NULL;
}
