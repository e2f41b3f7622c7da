// Going back in time, a call pops a frame and a return pushes one. What a branch does depends only
// on itself and on where the range after it ends, so each such step is worked out once, and then
// merely counted by stack. Steps become ranges and branches at the end.
#include "tally/counting/unwinder.h"

#include "binary/functions.h"
#include "execution/counts.h"

// Beside the numbers of a stack tree.
#define STACK_LOST UINT64_MAX          // the branches contradicted the stack; count under none
#define STACK_IGNORED (UINT64_MAX - 1) // contexts are not wanted, or the sample had no stack

// The frame of a return that no call explains. It matches no call, and is left out of contexts.
enum { UNKNOWN_CALL = 0 };

enum { NO_RANGE = 0 };

struct step {
    struct branch branch;
    uint64_t range_end; // the source of the next branch; NO_RANGE at the newest
};

enum undoing { UNDO_NOTHING, UNDO_CALL, UNDO_RETURN, UNDO_FAILS };

struct outcome {
    struct step step;
    uint64_t call; // that is popped or pushed
    uint8_t undoing;
    bool from_code, to_code;
    bool has_range;

    // Programs repeat themselves, so what happened last time saves most look-ups.
    uint32_t next; // the index of the step before this one in time
    uint64_t stack_after, stack_before;
    uint64_t weight; // under that stack, and not yet in `weights`
};

struct visit {
    uint64_t stack;   // after the branch
    uint64_t outcome; // an index
};

// What an address in a call stack turned out to be.
struct frame {
    uint64_t call; // that returns to it; ADDRESS_EXTERNAL outside code; else UNKNOWN_CALL
    bool is_known;
    bool is_unsettled; // the frame pointer may not be set here, so the stack may lack a caller
};

struct weighed_visit {
    struct visit visit;
    uint64_t weight;
};

DEFINE_BYTES_MAP(step_index, struct step, uint64_t);
DEFINE_BYTES_MAP(visit_weights, struct visit, uint64_t);
DEFINE_MAP(frame_cache, uint64_t, struct frame, hash_u64, u64_equal);

struct unwinder {
    struct binary *binary;
    enum stack_use use;
    struct stack_tree stacks;
    VECTOR(struct outcome) outcomes;
    struct step_index steps; // into `outcomes`, plus one
    struct visit_weights weights;
    struct frame_cache frames;
    struct u64_map sampled; // stacks plus one, by a hash of their return addresses

    // Of the sample in hand.
    VECTOR(uint64_t) calls; // innermost first
    VECTOR(struct weighed_visit) evicted;
};

struct unwinder *unwinder_open(struct binary *binary, enum stack_use use) {
    struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));
    unwinder->binary = binary;
    unwinder->use = use;
    return unwinder;
}

void unwinder_close(struct unwinder *unwinder) {
    if (!unwinder)
        return;
    stack_tree_deinit(&unwinder->stacks);
    vector_deinit(&unwinder->outcomes);
    step_index_deinit(&unwinder->steps);
    visit_weights_deinit(&unwinder->weights);
    vector_deinit(&unwinder->evicted);
    u64_map_deinit(&unwinder->sampled);
    frame_cache_deinit(&unwinder->frames);
    vector_deinit(&unwinder->calls);
    free(unwinder);
}

static bool starts_function(struct binary *binary, const struct instruction *instruction) {
    return instruction &&
           binary_piece_at(binary, instruction->address).start == instruction->address;
}

// llvm-profgen's guess at prologues and epilogues: two instructions of each.
static bool is_unsettled(struct binary *binary, const struct instruction *instruction) {
    struct instructions after = binary_instructions_from(binary, instruction->address + 1);
    const struct instruction *before = binary_instruction_before(binary, instruction->address);
    return instruction->flow == FLOW_RETURN || starts_function(binary, instruction) ||
           (after.count && after.items->flow == FLOW_RETURN && !instruction->starts_with_lock) ||
           (starts_function(binary, before) && !before->starts_with_lock);
}

static struct frame frame_at(struct unwinder *unwinder, uint64_t address) {
    struct frame *frame = frame_cache_slot(&unwinder->frames, address);
    if (frame->is_known)
        return *frame;
    *frame = (struct frame){.call = ADDRESS_EXTERNAL, .is_known = true};
    const struct instruction *instruction = binary_instruction_at(unwinder->binary, address);
    if (instruction) {
        const struct instruction *call = binary_call_before(unwinder->binary, address);
        frame->call = call ? call->address : UNKNOWN_CALL;
        frame->is_unsettled = is_unsettled(unwinder->binary, instruction);
    }
    return *frame;
}

// A run of external frames counts as one, and a return address with no call ends the stack.
static uint64_t push_callers(struct unwinder *unwinder, const struct stack_sample *sample,
                             bool was_external) {
    unwinder->calls.count = 0;
    for (size_t i = 1; i < sample->caller_count; i++) {
        uint64_t call = frame_at(unwinder, sample->callers[i]).call;
        if (call == UNKNOWN_CALL)
            break;
        if (call != ADDRESS_EXTERNAL || !was_external)
            VECTOR_PUSH(&unwinder->calls, call);
        was_external = call == ADDRESS_EXTERNAL;
    }
    if (was_external && unwinder->calls.count)
        unwinder->calls.count--;
    uint64_t stack = 0;
    for (size_t i = unwinder->calls.count; i-- > 0;)
        stack = stack_tree_push(&unwinder->stacks, stack, unwinder->calls.items[i]);
    return stack;
}

// Samples share their callers far more often than their leaves.
static uint64_t sampled_stack(struct unwinder *unwinder, const struct stack_sample *sample,
                              bool leaf_is_external) {
    uint64_t hash =
        hash_bytes(sample->callers + 1, (sample->caller_count - 1) * sizeof(*sample->callers));
    uint64_t *known = u64_map_slot(&unwinder->sampled, hash ^ leaf_is_external);
    if (!*known)
        *known = push_callers(unwinder, sample, leaf_is_external) + 1;
    return *known - 1;
}

static bool is_in_tree(uint64_t stack) {
    return stack < STACK_IGNORED;
}

// `from` is null outside the binary, where only the target tells a return from a call.
static enum undoing find_undoing(struct unwinder *unwinder, const struct instruction *from,
                                 uint64_t to, uint64_t *call) {
    if (from && from->flow != FLOW_RETURN) {
        *call = from->address;
        return instruction_is_call(from) ? UNDO_CALL : UNDO_NOTHING;
    }
    *call = frame_at(unwinder, to).call;
    if (from || *call != UNKNOWN_CALL)
        return UNDO_RETURN;
    *call = ADDRESS_EXTERNAL;
    return UNDO_CALL;
}

static struct outcome work_out(struct unwinder *unwinder, struct step step) {
    struct binary *binary = unwinder->binary;
    const struct instruction *from = binary_instruction_at(binary, step.branch.from);
    struct outcome outcome = {
        .step = step,
        .from_code = from,
        .to_code = binary_instruction_at(binary, step.branch.to),
        .has_range = binary_runs_straight(binary, step.branch.to, step.range_end),
    };
    if (!outcome.from_code && !outcome.to_code)
        return outcome;
    bool stayed_outside = !outcome.to_code && step.range_end == ADDRESS_EXTERNAL;
    outcome.undoing = outcome.has_range || stayed_outside || step.range_end == NO_RANGE
                          ? find_undoing(unwinder, from, step.branch.to, &outcome.call)
                          : UNDO_FAILS;
    return outcome;
}

static uint64_t outcome_index(struct unwinder *unwinder, struct step step) {
    uint64_t *number = step_index_slot(&unwinder->steps, step);
    if (!*number) {
        VECTOR_PUSH(&unwinder->outcomes, work_out(unwinder, step));
        *number = unwinder->outcomes.count;
    }
    return *number - 1;
}

// A call that is not on the stack was made before its frame was set up, and pops nothing.
static inline uint64_t stack_before(struct stack_tree *stacks, uint64_t stack,
                                    const struct outcome *outcome) {
    if (!is_in_tree(stack) || outcome->undoing == UNDO_NOTHING)
        return stack;
    if (outcome->undoing == UNDO_FAILS)
        return STACK_LOST;
    if (outcome->undoing == UNDO_RETURN)
        return stack_tree_push(stacks, stack, outcome->call);
    struct stack_node top = stack ? stack_tree_node(stacks, stack) : (struct stack_node){0};
    return top.frame == outcome->call ? top.parent : stack;
}

static void evict_weight(struct unwinder *unwinder, struct outcome *outcome) {
    if (!outcome->weight)
        return;
    struct visit visit = {outcome->stack_after, outcome - unwinder->outcomes.items};
    visit_weights_prefetch(&unwinder->weights, visit);
    VECTOR_PUSH(&unwinder->evicted, (struct weighed_visit){visit, outcome->weight});
    outcome->weight = 0;
}

// The weights are too many for the cache, so they are stored some time after they were fetched.
static void store_evicted(struct unwinder *unwinder) {
    VECTOR_FOR_EACH (entry, &unwinder->evicted)
        count_add(visit_weights_slot(&unwinder->weights, entry->visit), entry->weight);
    unwinder->evicted.count = 0;
}

static void store_all_weights(struct unwinder *unwinder) {
    VECTOR_FOR_EACH (outcome, &unwinder->outcomes)
        evict_weight(unwinder, outcome);
    store_evicted(unwinder);
}

// `last` is null at the newest branch. Moves the outcomes.
static struct outcome *next_outcome(struct unwinder *unwinder, const struct outcome *last,
                                    struct branch branch, uint64_t range_end) {
    struct outcome *guess = last ? &unwinder->outcomes.items[last->next] : NULL;
    if (guess && guess->step.branch.from == branch.from && guess->step.branch.to == branch.to &&
        guess->step.range_end == range_end)
        return guess;
    size_t last_index = last ? last - unwinder->outcomes.items : 0;
    uint64_t index = outcome_index(unwinder, (struct step){branch, range_end});
    if (guess)
        unwinder->outcomes.items[last_index].next = (uint32_t)index;
    return &unwinder->outcomes.items[index];
}

void unwinder_add(struct unwinder *unwinder, const struct stack_sample *sample) {
    uint64_t stack = STACK_IGNORED, range_end = NO_RANGE;
    if (unwinder->use != STACKS_UNUSED && sample->caller_count) {
        struct frame leaf = frame_at(unwinder, sample->callers[0]);
        if (leaf.is_unsettled)
            return;
        if (unwinder->use == STACKS_CONTEXTS)
            stack = sampled_stack(unwinder, sample, leaf.call == ADDRESS_EXTERNAL);
    }
    store_evicted(unwinder);
    struct outcome *outcome = NULL;
    for (size_t i = 0; i < sample->branch_count; i++) {
        struct branch branch = sample->branches[i];
        if (branch.from == ADDRESS_EXTERNAL && branch.to == ADDRESS_EXTERNAL)
            continue;
        outcome = next_outcome(unwinder, outcome, branch, range_end);
        if (!outcome->weight || outcome->stack_after != stack) {
            evict_weight(unwinder, outcome);
            outcome->stack_after = stack;
            outcome->stack_before = stack_before(&unwinder->stacks, stack, outcome);
        }
        count_add(&outcome->weight, sample->weight);
        stack = outcome->stack_before;
        if (outcome->from_code)
            range_end = branch.from;
        else if (outcome->to_code)
            range_end = ADDRESS_EXTERNAL;
    }
}

void unwinder_absorb(struct unwinder *into, struct unwinder *from) {
    SCOPED(freep) uint64_t *numbers =
        stack_tree_copy(&into->stacks, &from->stacks, stack_tree_push);
    store_all_weights(from);
    SCOPED(vector_deinit) VECTOR(uint64_t) indices = {0};
    VECTOR_FOR_EACH (outcome, &from->outcomes)
        VECTOR_PUSH(&indices, outcome_index(into, outcome->step));
    MAP_FOR_EACH (entry, &from->weights) {
        struct visit visit = {entry->key.stack, indices.items[entry->key.outcome]};
        visit.stack = is_in_tree(visit.stack) ? numbers[visit.stack] : visit.stack;
        count_add(visit_weights_slot(&into->weights, visit), entry->value);
    }
}

// The compiler sees no context across a frame of another binary.
static uint64_t push_visible(struct stack_tree *tree, uint64_t stack, uint64_t call) {
    if (call == UNKNOWN_CALL)
        return stack;
    return call == ADDRESS_EXTERNAL ? 0 : stack_tree_push(tree, stack, call);
}

// Weights are summed here, and scaled only once they are complete.
struct sums {
    struct stack_span_counts ranges, branches;
};

static void sums_deinit(struct sums *sums) {
    stack_span_counts_deinit(&sums->ranges);
    stack_span_counts_deinit(&sums->branches);
}

static void sums_add(struct sums *sums, const struct outcome *outcome, uint64_t range_stack,
                     uint64_t branch_stack, uint64_t weight) {
    if (!outcome->to_code)
        return;
    struct step step = outcome->step;
    struct stack_span range = {range_stack, step.branch.to, step.range_end};
    struct stack_span branch = {branch_stack, step.branch.from, step.branch.to};
    if (!outcome->from_code)
        branch = (struct stack_span){0, ADDRESS_EXTERNAL, step.branch.to};
    if (outcome->has_range)
        count_add(stack_span_counts_slot(&sums->ranges, range), weight);
    count_add(stack_span_counts_slot(&sums->branches, branch), weight);
}

static void finish_flat(const struct unwinder *unwinder, uint64_t unit, struct counts *counts) {
    SCOPED(freep) uint64_t *weights = xcalloc(unwinder->outcomes.count + 1, sizeof(*weights));
    MAP_FOR_EACH (entry, &unwinder->weights)
        count_add(&weights[entry->key.outcome], entry->value);
    SCOPED(sums_deinit) struct sums sums = {0};
    for (size_t i = 0; i < unwinder->outcomes.count; i++)
        sums_add(&sums, &unwinder->outcomes.items[i], 0, 0, weights[i]);
    MAP_FOR_EACH (entry, &sums.ranges)
        count_add(
            range_counts_slot(&counts->ranges, (struct range){entry->key.from, entry->key.to}),
            counts_scale(entry->value, unit));
    MAP_FOR_EACH (entry, &sums.branches)
        count_add(
            branch_counts_slot(&counts->branches, (struct branch){entry->key.from, entry->key.to}),
            counts_scale(entry->value, unit));
}

static void add_scaled(struct stack_span_counts *into, struct stack_span_counts *from,
                       uint64_t unit) {
    MAP_FOR_EACH (entry, from)
        entry->value = counts_scale(entry->value, unit);
    if (!into->count) {
        struct stack_span_counts empty = *into;
        *into = *from;
        *from = empty;
    }
    MAP_FOR_EACH (entry, from)
        count_add(stack_span_counts_slot(into, entry->key), entry->value);
}

static void finish_contexts(struct unwinder *unwinder, uint64_t unit,
                            struct context_counts *contexts) {
    SCOPED(freep) uint64_t *numbers =
        stack_tree_copy(&contexts->stacks, &unwinder->stacks, push_visible);
    SCOPED(sums_deinit) struct sums sums = {0};
    MAP_FOR_EACH (entry, &unwinder->weights) {
        const struct outcome *outcome = &unwinder->outcomes.items[entry->key.outcome];
        uint64_t after = entry->key.stack, before = stack_before(&unwinder->stacks, after, outcome);
        sums_add(&sums, outcome, is_in_tree(after) ? numbers[after] : 0,
                 is_in_tree(before) ? numbers[before] : 0, entry->value);
    }
    add_scaled(&contexts->ranges, &sums.ranges, unit);
    add_scaled(&contexts->branches, &sums.branches, unit);
}

void unwinder_finish(struct unwinder *unwinder, uint64_t unit, struct counts *counts) {
    store_all_weights(unwinder);
    finish_flat(unwinder, unit, counts);
    if (unwinder->use != STACKS_CONTEXTS)
        return;
    if (!counts->contexts)
        counts->contexts = xcalloc(1, sizeof(*counts->contexts));
    finish_contexts(unwinder, unit, counts->contexts);
}
