// A profile keyed by probes, with a record for each calling context.
#include "generate/code/records.h"
#include "generate/code/walk.h"
#include "generate/contexts/context_tree.h"
#include "generate/contexts/tail_calls.h"

// Where the probes of one scope go, under the stack in hand.
struct destination {
    const struct probe_scope *scope;
    const struct function *function;
    struct context_node *node;
};

struct filling {
    const struct probe_scope *scope;
    const struct context_node *node;
};

DEFINE_BYTES_MAP(fillings, struct filling, bool);
DEFINE_MAP(blank_records, uint64_t, struct samples, hash_u64, u64_equal);

struct probe_counter {
    struct context_tree *tree;
    struct tail_calls *tail_calls; // or null
    struct blank_records zeros;    // by scope
    struct fillings filled;

    struct call_stack stack;
    VECTOR(struct destination) destinations;
    const struct function *callee; // that `callers` lead to
    bool has_callers;
    struct frames callers;

    struct addresses calls;
    struct frames frames;
    struct spans runs;
};

// The context starts after the innermost call that has no probe.
static void expand_stack(struct probe_counter *counter, const struct function *callee) {
    struct generator *generator = counter->tree->generator;
    struct call_stack stack = counter->stack;
    counter->calls.count = counter->callers.count = 0;
    for (size_t i = 0; i < stack.depth; i++) {
        VECTOR_PUSH(&counter->calls, stack.calls[i]);
        if (counter->tail_calls)
            tail_calls_between(
                counter->tail_calls, stack.calls[i],
                i + 1 < stack.depth ? generator_function(generator, stack.calls[i + 1]) : callee,
                &counter->calls);
    }
    VECTOR_FOR_EACH (address, &counter->calls) {
        const struct probe *call = probes_call_at(&generator->probes, *address);
        if (call)
            frames_add_probe(&counter->callers, generator, call->scope, call->id);
        else
            counter->callers.count = 0;
    }
    counter->callee = callee;
    counter->has_callers = true;
}

static struct destination *destination_of(struct probe_counter *counter,
                                          const struct probe *probe) {
    struct generator *generator = counter->tree->generator;
    const struct function *function = generator_function(generator, probe->address);
    for (size_t i = counter->destinations.count; i-- > 0;) {
        struct destination *known = &counter->destinations.items[i];
        if (known->scope == probe->scope && known->function == function)
            return known;
    }
    if (!counter->has_callers || counter->callee != function)
        expand_stack(counter, function);
    counter->frames.count = 0;
    VECTOR_FOR_EACH (frame, &counter->callers)
        VECTOR_PUSH(&counter->frames, *frame);
    frames_add_probe(&counter->frames, generator, probe->scope, 0);
    struct context_node *node = context_tree_path(
        counter->tree, frames_finish(&counter->frames, &generator->options->contexts));
    struct samples *samples = context_tree_samples(counter->tree, node);
    samples->checksum = probe->scope->checksum;
    samples->attributes |= probe->scope->caller ? SAMPLES_WAS_INLINED : 0;
    VECTOR_PUSH(&counter->destinations, (struct destination){probe->scope, function, node});
    return VECTOR_LAST(&counter->destinations);
}

// A line for each probe, sorted once for all contexts.
static const struct samples *zeros_of(struct probe_counter *counter,
                                      const struct probe_scope *scope) {
    struct samples *zeros = blank_records_slot(&counter->zeros, (uintptr_t)scope);
    if (!zeros->lines.count)
        for (size_t i = 0; i < scope->probe_count; i++)
            samples_line(zeros, probe_location(&scope->probes[i]));
    return zeros;
}

// A zero tells a block that never ran from one that was optimised away, whose count is unknown.
static void fill_with_zeros(struct probe_counter *counter, const struct destination *destination) {
    bool *is_filled =
        fillings_slot(&counter->filled, (struct filling){destination->scope, destination->node});
    if (*is_filled)
        return;
    *is_filled = true;
    const struct samples *zeros = zeros_of(counter, destination->scope);
    struct samples *samples = &destination->node->record->samples;
    VECTOR_RESERVE(&samples->lines, zeros->lines.count);
    VECTOR_FOR_EACH (line, &zeros->lines)
        samples_line(samples, line->at);
}

static void count_block(struct probe_counter *counter, const struct probe *probe, uint64_t count) {
    struct destination *destination = destination_of(counter, probe);
    fill_with_zeros(counter, destination);
    struct context_node *node = destination->node;
    samples_add_count(&node->record->samples, probe_location(probe), count);
    if (probe->id != PROBE_ENTRY)
        return;
    count_add(&node->record->samples.head, count);
    if (!probe->scope->caller || node->parent == &counter->tree->root)
        return;
    // No branch enters an inlined call, so its first block stands for the calls.
    struct samples *caller = context_tree_samples(counter->tree, node->parent);
    caller->checksum = probe->scope->caller->checksum;
    samples_add_count(caller, node->call, count);
    samples_add_call(caller, node->call, node->function, count);
}

static void count_branch(struct probe_counter *counter, const struct span *branch) {
    struct generator *generator = counter->tree->generator;
    const struct probe *call = probes_call_at(&generator->probes, branch->from);
    if (!call)
        return;
    struct samples *samples = &destination_of(counter, call)->node->record->samples;
    samples_add_count(samples, (struct location){call->id, 0}, branch->count);
    struct name callee = generator_callee(generator, branch->to);
    if (callee.id)
        samples_add_call(samples, probe_location(call), callee, branch->count);
}

static void count_group(struct probe_counter *counter, const struct raw_group *group) {
    counter->stack = group->stack;
    counter->destinations.count = 0;
    counter->has_callers = false;
    coverage_of(&group->ranges, &counter->runs);
    VECTOR_FOR_EACH (run, &counter->runs) {
        struct probe_list probes =
            probes_within(&counter->tree->generator->probes, run->from, run->to);
        VECTOR_FOR_EACH (probe, &probes)
            if ((*probe)->kind == PROBE_BLOCK && run->count)
                count_block(counter, *probe, run->count);
    }
    VECTOR_FOR_EACH (branch, &group->branches)
        count_branch(counter, branch);
}

static int stack_compare(const void *left, const void *right) {
    struct call_stack a = (*(const struct raw_group *const *)left)->stack,
                      b = (*(const struct raw_group *const *)right)->stack;
    for (size_t i = 0; i < min_u64(a.depth, b.depth); i++)
        if (a.calls[i] != b.calls[i])
            return COMPARE(a.calls[i], b.calls[i]);
    return COMPARE(a.depth, b.depth);
}

void generate_probe_contexts(struct context_tree *tree, const struct raw_profile *raw) {
    struct probe_counter counter = {.tree = tree};
    if (tree->generator->options->contexts.infer_tail_calls)
        counter.tail_calls = tail_calls_new(tree->generator, raw);
    // The route through a cycle of tail calls depends on who asks first, so threads must not decide.
    SCOPED(vector_deinit) VECTOR(const struct raw_group *) groups = {0};
    VECTOR_FOR_EACH (group, &raw->groups)
        VECTOR_PUSH(&groups, group);
    VECTOR_SORT(&groups, stack_compare);
    VECTOR_FOR_EACH (group, &groups)
        count_group(&counter, *group);
    tail_calls_free(counter.tail_calls);
    MAP_FOR_EACH (entry, &counter.zeros)
        samples_clear(&entry->value);
    blank_records_deinit(&counter.zeros);
    fillings_deinit(&counter.filled);
    vector_deinit(&counter.destinations);
    vector_deinit(&counter.callers);
    vector_deinit(&counter.calls);
    vector_deinit(&counter.frames);
    vector_deinit(&counter.runs);
}
