// A profile keyed by probes, with each function's inlined calls nested inside it. Copies of a probe
// are different paths through one block, so their counts add up.
#include "generate/code/records.h"
#include "generate/code/vtables.h"

struct probe_counter {
    struct generator *generator;
    struct scope_samples records; // by the address of a scope
};

static struct samples *record_of(struct probe_counter *counter, const struct probe_scope *scope) {
    struct samples **known = scope_samples_find(&counter->records, (uintptr_t)scope);
    if (known)
        return *known;
    struct profile *profile = counter->generator->profile;
    struct name name = generator_name(counter->generator, scope->function);
    struct samples *samples = scope->call
                                  ? samples_inlinee(profile, record_of(counter, scope->caller),
                                                    (struct location){scope->call, 0}, name)
                                  : profile_function(profile, name);
    samples->checksum = scope->checksum;
    return *scope_samples_slot(&counter->records, (uintptr_t)scope) = samples;
}

static void count_run(struct probe_counter *counter, const struct span *run) {
    struct probe_list probes = probes_within(&counter->generator->probes, run->from, run->to);
    VECTOR_FOR_EACH (entry, &probes) {
        const struct probe *probe = *entry;
        struct samples *samples = record_of(counter, probe->scope);
        samples_add_count(samples, probe_location(probe), run->count);
        if (probe->id == PROBE_ENTRY && !probe->scope->call)
            count_add(&samples->head, run->count);
    }
}

static void count_branch(struct probe_counter *counter, const struct span *branch) {
    const struct probe *call = probes_call_at(&counter->generator->probes, branch->from);
    struct name callee = call ? generator_callee(counter->generator, branch->to) : (struct name){0};
    if (callee.id)
        samples_add_call(record_of(counter, call->scope), (struct location){call->id, 0}, callee,
                         branch->count);
}

static void count_vtable(struct probe_counter *counter, const struct vtable_read *read) {
    const struct probe *call = vtable_read_probe(counter->generator, read);
    if (call)
        name_counts_add(
            samples_vtables(record_of(counter, call->scope), (struct location){call->id, 0}),
            read->vtable, read->count);
}

void generate_from_probes(struct generator *generator, const struct raw_group *group) {
    struct probe_counter counter = {.generator = generator};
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
