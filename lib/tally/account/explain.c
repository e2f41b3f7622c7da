// Says why samples were dropped, in terms of the user's own files.
#include "support/io/file.h"
#include "tally/internal.h"

#include <inttypes.h>

enum { MOST_PLACES = 3 };

static struct error *error_copy(const struct error *err) {
    struct error *copy = error_new("%s", err->message);
    return err->hint ? error_hint(copy, "%s", err->hint) : copy;
}

DEFINE_VECTOR(module_list, const struct module *);

static int module_compare(const void *a, const void *b, void *context) {
    const struct module *x = *(const struct module *const *)a,
                        *y = *(const struct module *const *)b;
    enum drop_reason reason = *(const enum drop_reason *)context;
    if (x->dropped[reason] != y->dropped[reason])
        return COMPARE(y->dropped[reason], x->dropped[reason]);
    return strcmp(x->path, y->path);
}

char *tally_drop_places(const struct tally *tally, enum drop_reason reason) {
    SCOPED(vector_deinit) struct module_list modules = {0};
    VECTOR_FOR_EACH (module, &tally->catalog.modules)
        if ((*module)->dropped[reason] && (*module)->is_file)
            VECTOR_PUSH(&modules, *module);
    VECTOR_SORT_WITH(&modules, module_compare, &reason);
    SCOPED(buffer_deinit) struct buffer phrase = {0};
    for (size_t i = 0; i < min_u64(modules.count, MOST_PLACES); i++)
        buffer_printf(&phrase, "%s%s", i ? ", " : "", path_base(modules.items[i]->path));
    if (modules.count > MOST_PLACES)
        buffer_printf(&phrase, " and %zu more", modules.count - MOST_PLACES);
    return modules.count ? xstrdup(buffer_string(&phrase)) : NULL;
}

static const struct error *module_problem(const struct module *module) {
    if (module->refusal)
        return module->refusal;
    return module->candidate ? module->candidate->flaw : module->problem;
}

static uint64_t module_losses(const struct module *module) {
    return saturating_add(
        saturating_add(module->dropped[DROP_WRONG_BUILD], module->dropped[DROP_MISSING_BINARY]),
        module->dropped[DROP_NO_LINE_TABLES]);
}

// The module with a problem that cost the most samples, or null.
static const struct module *worst_module(const struct tally *tally) {
    const struct module *worst = NULL;
    VECTOR_FOR_EACH (module, &tally->catalog.modules)
        if (module_problem(*module) && module_losses(*module) > (worst ? module_losses(worst) : 0))
            worst = *module;
    return worst;
}

static struct error *name_inputs(const struct tally *tally, struct error *err) {
    if (tally->input_count <= 1)
        return error_wrap(err, "%s", tally->first_input);
    return error_wrap(err, "%s and %zu more", tally->first_input, tally->input_count - 1);
}

static enum drop_reason likeliest_reason(const struct account *account) {
    enum drop_reason top = 0;
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        if (reason != DROP_OTHER_EVENT && account->dropped[reason] > account->dropped[top])
            top = reason;
    return top;
}

static struct error *all_dropped_error(const struct tally *tally) {
    const struct catalog *catalog = &tally->catalog;
    enum drop_reason reason = likeliest_reason(&tally->account);
    SCOPED(freep) char *places = tally_drop_places(tally, reason);
    SCOPED(buffer_deinit) struct buffer wanted = {0};
    for (size_t i = 0; i < catalog->named_count; i++)
        buffer_printf(&wanted, "%s%s", i ? " or " : "",
                      binary_info(catalog->candidates.items[i]->target.binary)->path);
    struct error *err = error_new(
        "no sample in %s can be used: %" PRIu64 " of %" PRIu64 " are samples %s%s%s%s",
        wanted.count ? buffer_string(&wanted) : "any program", tally->account.dropped[reason],
        tally->account.samples, drop_descriptions[reason].cause, places ? " (" : "",
        places ? places : "", places ? ")" : "");
    if (reason == DROP_OTHER_BINARY && catalog->named_count)
        return error_hint(err, "pass a binary that ran; hearth inspect lists them");
    return error_hint(err, "%s", drop_descriptions[reason].fix);
}

struct error *explain_no_samples(const struct tally *tally) {
    if (!tally->account.samples)
        return name_inputs(tally, error_hint(error_new("the recording has no samples"),
                                             "record a longer run, or sample more often"));
    if (tally->options.quirks.only_branch_stacks && !tally->has_branch_stacks)
        return name_inputs(
            tally, error_hint(error_new("no sample has a branch stack"),
                              "record with hearth record or perf record -b, and have perf script "
                              "print brstack; hearth convert also takes timer samples"));
    const struct module *worst = worst_module(tally);
    return worst ? error_copy(module_problem(worst)) : name_inputs(tally, all_dropped_error(tally));
}

// A profile of what is left would pass for one of the program that was rebuilt.
static struct error *check_rebuilt(const struct tally *tally) {
    const struct module *worst = worst_module(tally);
    if (!worst || !worst->dropped[DROP_WRONG_BUILD])
        return NULL;
    bool has_stand_in = false;
    VECTOR_FOR_EACH (target, &tally->targets)
        has_stand_in |= strcmp((*target)->target.name, path_base(worst->path)) == 0;
    bool matters =
        tally->catalog.named_count || worst->dropped[DROP_WRONG_BUILD] > tally->account.used;
    if (matters && !has_stand_in)
        return error_copy(module_problem(worst));
    warnings_add(tally->options.warnings, error_copy(module_problem(worst)));
    return NULL;
}

static struct error *check_named(const struct tally *tally, const struct candidate *candidate) {
    const char *path = binary_info(candidate->target.binary)->path;
    if (candidate->flaw && candidate->has_code_samples)
        return error_copy(candidate->flaw);
    if (!candidate->used)
        warnings_add(tally->options.warnings,
                     error_hint(error_new("%s: no sample is in this binary", path),
                                "hearth inspect lists the binaries that ran"));
    else if (candidate->flaw)
        warnings_add(tally->options.warnings,
                     error_wrap(error_copy(candidate->flaw), "only data is profiled"));
    return NULL;
}

struct error *explain_targets(const struct tally *tally) {
    TRY(check_rebuilt(tally));
    for (size_t i = 0; i < tally->catalog.named_count; i++)
        TRY(check_named(tally, tally->catalog.candidates.items[i]));
    return NULL;
}
