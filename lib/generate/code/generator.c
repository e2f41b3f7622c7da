#include "generate/code/generator.h"

#include "generate/code/walk.h"

#include <inttypes.h>

struct generator generator_for(const struct execution *execution,
                               const struct code_options *options, struct profile *profile) {
    profile->traits.flow_sensitive = binary_is_flow_sensitive(execution->binary);
    return (struct generator){.execution = execution,
                              .binary = execution->binary,
                              .options = options,
                              .profile = profile};
}

void generator_deinit(struct generator *generator) {
    probes_deinit(&generator->probes);
    vector_deinit(&generator->guids);
    place_cache_deinit(&generator->places);
    function_cache_deinit(&generator->functions);
    vector_deinit(&generator->sampled);
    u64_map_deinit(&generator->names);
    u64_map_deinit(&generator->callees);
}

static struct name intern_function(struct profile *profile, const char *string) {
    if (!profile->traits.md5_names)
        return names_intern(&profile->names, string);
    SCOPED(freep) char *guid = xasprintf("%" PRIu64, guid_of(text_from(string)));
    return names_intern(&profile->names, guid);
}

struct name generator_name(struct generator *generator, const char *string) {
    uint64_t *id = u64_map_slot(&generator->names, (uintptr_t)string);
    if (!*id)
        *id = intern_function(generator->profile, string).id;
    return (struct name){(uint32_t)*id};
}

uint64_t generator_guid(struct generator *generator, struct name function) {
    while (generator->guids.count <= function.id)
        VECTOR_PUSH(&generator->guids, 0);
    uint64_t *guid = &generator->guids.items[function.id];
    if (!*guid)
        *guid = profile_guid(generator->profile, function);
    return *guid;
}

const struct source_place *generator_place(struct generator *generator, uint64_t address) {
    const struct source_place **place = place_cache_slot(&generator->places, address);
    return *place = *place ? *place : binary_place_at(generator->binary, address);
}

const struct function *generator_function(struct generator *generator, uint64_t address) {
    const struct function **function = function_cache_slot(&generator->functions, address);
    return *function = *function ? *function : binary_function_at(generator->binary, address);
}

// Where DWARF and the symbols disagree, the probes have the name that the compiler will look for.
static const char *name_by_probes(const struct generator *generator,
                                  const struct function *function) {
    VECTOR_FOR_EACH (piece, &function->pieces) {
        struct probe_list probes = probes_within(&generator->probes, piece->start, piece->end - 1);
        if (!probes.count)
            continue;
        const struct probe_scope *scope = probes.items[0]->scope;
        while (scope->caller)
            scope = scope->caller;
        return scope->function;
    }
    return function->name;
}

static struct name find_callee(struct generator *generator, uint64_t target) {
    const struct function *function = binary_function_entered_at(generator->binary, target);
    if (!function)
        return (struct name){0};
    const char *name = function->is_misnamed ? name_by_probes(generator, function) : function->name;
    return names_intern_text(&generator->profile->names, function_canonical_name(name));
}

struct name generator_callee(struct generator *generator, uint64_t target) {
    const uint64_t *known = u64_map_find(&generator->callees, target);
    if (known)
        return (struct name){(uint32_t)*known};
    struct name callee = find_callee(generator, target);
    *u64_map_slot(&generator->callees, target) = callee.id;
    return callee;
}

void generator_raise_line(const struct generator *generator, struct samples *samples,
                          const struct source_place *place, uint64_t count) {
    if (!generator->profile->traits.flow_sensitive)
        count =
            saturating_multiply(count, discriminator_factor(place->scope, place->at.discriminator));
    struct body_line *line =
        samples_line(samples, generator_location(generator, place->scope, place->at));
    line->count = max_u64(line->count, count);
}

static void list_covered_functions(const struct generator *generator, const struct spans *ranges,
                                   struct function_list *functions) {
    SCOPED(u64_map_deinit) struct u64_map seen = {0};
    uint64_t piece_end = 0;
    VECTOR_FOR_EACH (range, ranges) {
        if (range->from < piece_end)
            continue;
        piece_end = binary_piece_at(generator->binary, range->from).end;
        const struct function *function = binary_function_at(generator->binary, range->from);
        if (function && !(*u64_map_slot(&seen, (uintptr_t)function))++)
            VECTOR_PUSH(functions, function);
    }
}

void generator_cover_functions(struct generator *generator, const struct spans *ranges,
                               struct spans *runs) {
    SCOPED(vector_deinit) struct function_list functions = {0};
    if (generator->options->fill_all_functions)
        binary_all_functions(generator->binary, generator->options->threads, &functions);
    else
        list_covered_functions(generator, ranges, &functions);
    SCOPED(vector_deinit) struct spans filled = {0};
    VECTOR_FOR_EACH (range, ranges)
        VECTOR_PUSH(&filled, *range);
    VECTOR_FOR_EACH (function, &functions)
        VECTOR_FOR_EACH (piece, &(*function)->pieces)
            VECTOR_PUSH(&filled, (struct span){piece->start, piece->end - 1, 0});
    coverage_of(&filled, runs);
}
