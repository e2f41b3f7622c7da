// A profile keyed by source lines, with each function's inlined calls nested inside it.
#include "generate/code/records.h"
#include "generate/code/vtables.h"
#include "generate/code/walk.h"

struct line_counter {
    struct generator *generator;
    struct scope_samples records; // by the address of a scope
};

static struct samples *record_of(struct line_counter *counter, const struct source_scope *scope) {
    struct samples **known = scope_samples_find(&counter->records, (uintptr_t)scope);
    if (known)
        return *known;
    struct generator *generator = counter->generator;
    struct name name = generator_name(generator, scope->function);
    struct samples *samples =
        scope->caller
            ? samples_inlinee(generator->profile, record_of(counter, scope->caller),
                              generator_location(generator, scope->caller, scope->call), name)
            : profile_function(generator->profile, name);
    return *scope_samples_slot(&counter->records, (uintptr_t)scope) = samples;
}

// A total counts bytes executed, which is the scale that the compiler's thresholds were tuned on.
static void count_run(struct line_counter *counter, const struct span *run) {
    const struct source_place *counted = NULL;
    struct samples *samples = NULL;
    struct walk walk = walk_over(counter->generator->binary, run->from, run->to);
    for (const struct instruction *instruction; (instruction = walk_next(&walk));) {
        const struct source_place *place = walk_place(&walk, instruction);
        if (!place)
            continue;
        if (place != counted) {
            samples = record_of(counter, place->scope);
            generator_raise_line(counter->generator, samples, place, run->count);
        }
        counted = place;
        count_add(&samples->total, saturating_multiply(run->count, instruction->size));
    }
}

static void count_branch(struct line_counter *counter, const struct span *branch) {
    struct generator *generator = counter->generator;
    struct name callee = generator_callee(generator, branch->to);
    if (!callee.id)
        return;
    const struct source_place *place = binary_place_at(generator->binary, branch->from);
    if (place)
        samples_add_call(record_of(counter, place->scope),
                         generator_location(generator, place->scope, place->at), callee,
                         branch->count);
    count_add(&profile_function(generator->profile, callee)->head, branch->count);
}

static void count_vtable(struct line_counter *counter, const struct vtable_read *read) {
    const struct source_place *place = binary_place_at(counter->generator->binary, read->ip);
    if (!place)
        return;
    struct location at = generator_location(counter->generator, place->scope, place->at);
    name_counts_add(samples_vtables(record_of(counter, place->scope), at), read->vtable,
                    read->count);
}

void generate_from_lines(struct generator *generator, const struct raw_group *group) {
    struct line_counter counter = {.generator = generator};
    SCOPED(vector_deinit) struct spans runs = {0};
    generator_cover_functions(generator, &group->ranges, &runs);
    VECTOR_FOR_EACH (run, &runs)
        count_run(&counter, run);
    VECTOR_FOR_EACH (branch, &group->branches)
        count_branch(&counter, branch);
    SCOPED(vector_deinit) struct vtable_reads reads = vtable_reads_of(generator);
    VECTOR_FOR_EACH (read, &reads)
        count_vtable(&counter, read);
    scope_samples_deinit(&counter.records);
}
