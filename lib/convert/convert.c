#include "convert/convert.h"

#include "convert/data.h"
#include "convert/timer.h"

#include <inttypes.h>

void convert_run(const struct run *run, const char *binary, const struct build_id *build_id,
                 struct profile *profile) {
    struct names *names = &profile->names;
    TABLE_ADD(&profile->tables, runs, .run = run->id, .binary = names_intern(names, binary),
              .build_id = names_intern(names, build_id_format(build_id).string),
              .method = names_intern(names, run->method), .event = names_intern(names, run->event),
              .samples = run->account.samples, .used = run->account.used, .branches = run->branches,
              .lost = run->lost);
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        if (run->account.dropped[reason])
            TABLE_ADD(&profile->tables, drops, .run = run->id,
                      .reason = names_intern(names, drop_descriptions[reason].key),
                      .count = run->account.dropped[reason]);
}

static uint64_t add_frame(struct profile *profile, uint64_t parent, const char *function,
                          uint64_t self) {
    uint64_t id = frame_id(parent, function);
    TABLE_ADD(&profile->tables, frames, .id = id, .parent = parent,
              .function = names_intern(&profile->names, function), .self = self);
    return id;
}

// An inlined function is a frame like any other.
static void add_frames(const struct target *target, struct profile *profile) {
    SCOPED(vector_deinit) VECTOR(uint64_t) ids = {0};
    VECTOR_FOR_EACH (node, &target->counts.calls) {
        uint64_t id = node->parent ? ids.items[node->parent - 1] : 0;
        struct inline_stack stack = binary_inline_stack(target->binary, node->address);
        for (size_t i = 0; i < stack.depth; i++)
            id = add_frame(profile, id, stack.frames[i].function,
                           i + 1 == stack.depth ? node->self : 0);
        const char *symbol =
            stack.depth ? NULL : binary_function_name_at(target->binary, node->address);
        if (symbol)
            id = add_frame(profile, id, symbol, node->self);
        VECTOR_PUSH(&ids, id);
    }
}

static void warn_if_too_few(const struct target *target, struct warnings *warnings) {
    uint64_t samples = 0, branches = 0;
    VECTOR_FOR_EACH (run, &target->runs) {
        count_add(&samples, run->account.used);
        count_add(&branches, run->branches);
    }
    uint64_t sightings = max_u64(run_sightings(samples, branches), 1);
    if (sightings >= LEAST_SIGHTINGS)
        return;
    struct error *warning = error_new("%s: too few samples to tell hot from cold: only %" PRIu64,
                                      binary_info(target->binary)->path, samples);
    warnings_add(warnings,
                 error_hint(warning,
                            "record %" PRIu64 " times as long, or convert several runs together",
                            (LEAST_SIGHTINGS + sightings - 1) / sightings));
}

struct error *convert_target(struct target *target, const struct code_options *options,
                             struct profile *profile) {
    spread_timer_samples(target->binary, &target->counts);
    TRY(convert_code(target->binary, &target->counts, options, profile));
    convert_data(target->binary, &target->counts, options->warnings, profile);
    if (!profile->roots.count && !TABLE_COUNT(&profile->tables, accesses))
        return error_hint(error_new("%s: none of its samples lies in a function with line tables",
                                    binary_info(target->binary)->path),
                          "%s", drop_descriptions[DROP_NO_LINE_TABLES].fix);
    VECTOR_FOR_EACH (run, &target->runs)
        convert_run(run, target->name, &binary_info(target->binary)->build_id, profile);
    add_frames(target, profile);
    warn_if_too_few(target, options->warnings);
    counts_deinit(&target->counts);
    return NULL;
}
