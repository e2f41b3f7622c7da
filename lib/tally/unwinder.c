// Going back in time, a call pops a frame and a return pushes one. What a branch does depends only
// on the stack and on where the range after it ends, so each such step is worked out once and then
// merely counted: a branch costs one look-up. Steps become ranges and branches at the end.
#include "tally/unwinder.h"

#include "binary/functions.h"
#include "tally/contexts.h"

// Beside the numbers of a stack tree.
#define STACK_LOST UINT64_MAX          // the branches contradicted the stack; count under none
#define STACK_IGNORED (UINT64_MAX - 1) // contexts are not wanted, or the sample had no stack

// The frame of a return that no call explains. It matches no call, and is left out of contexts.
enum { UNKNOWN_CALL = 0 };

enum { NO_RANGE = 0 };

struct step {
    uint64_t stack; // after the branch
    struct branch branch;
    uint64_t range_end; // the source of the next branch; NO_RANGE at the newest
};

struct outcome {
    uint64_t weight;
    uint64_t stack; // before the branch
    bool is_known;
    bool from_code, to_code;
    bool has_range;
};

// What an address in a call stack turned out to be.
struct frame {
    uint64_t call; // that returns to it; ADDRESS_EXTERNAL outside code; else UNKNOWN_CALL
    bool is_known;
    bool is_unsettled; // the frame pointer may not be set here, so the stack may lack a caller
};

DEFINE_BYTES_MAP(step_outcomes, struct step, struct outcome);
DEFINE_MAP(frame_cache, uint64_t, struct frame, hash_u64, u64_equal);

struct unwinder {
    struct binary *binary;
    enum stack_use use;
    struct stack_tree stacks;
    struct step_outcomes steps;
    struct frame_cache frames;
    VECTOR(uint64_t) calls; // of the sample in hand, innermost first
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
    step_outcomes_deinit(&unwinder->steps);
    frame_cache_deinit(&unwinder->frames);
    vector_deinit(&unwinder->calls);
    free(unwinder);
}

static bool starts_function(struct binary *binary, const struct instruction *instruction) {
    return instruction && binary_piece_at(binary, instruction->address).start == instruction->address;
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
static uint64_t sampled_stack(struct unwinder *unwinder, const struct stack_sample *sample) {
    unwinder->calls.count = 0;
    bool was_external = frame_at(unwinder, sample->callers[0]).call == ADDRESS_EXTERNAL;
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

static bool is_in_tree(uint64_t stack) {
    return stack < STACK_IGNORED;
}

// A call that is not on the stack was made before its frame was set up, and pops nothing.
static uint64_t undo_call(const struct unwinder *unwinder, uint64_t stack, uint64_t call) {
    if (!stack)
        return stack;
    struct stack_node top = stack_tree_node(&unwinder->stacks, stack);
    return top.address == call ? top.parent : stack;
}

// `from` is null outside the binary, where only the target tells a return from a call.
static uint64_t undo_branch(struct unwinder *unwinder, uint64_t stack,
                            const struct instruction *from, uint64_t to) {
    if (from && instruction_is_call(from))
        return undo_call(unwinder, stack, from->address);
    if (from && from->flow != FLOW_RETURN)
        return stack;
    uint64_t call = frame_at(unwinder, to).call;
    if (!from && call == UNKNOWN_CALL)
        return undo_call(unwinder, stack, ADDRESS_EXTERNAL);
    return stack_tree_push(&unwinder->stacks, stack, call);
}

static struct outcome work_out(struct unwinder *unwinder, struct step step) {
    struct binary *binary = unwinder->binary;
    const struct instruction *from = binary_instruction_at(binary, step.branch.from);
    struct outcome outcome = {
        .stack = step.stack,
        .is_known = true,
        .from_code = from,
        .to_code = binary_instruction_at(binary, step.branch.to),
        .has_range = binary_runs_straight(binary, step.branch.to, step.range_end),
    };
    if (!is_in_tree(step.stack) || !(outcome.from_code || outcome.to_code))
        return outcome;
    bool stayed_outside = !outcome.to_code && step.range_end == ADDRESS_EXTERNAL;
    outcome.stack = outcome.has_range || stayed_outside || step.range_end == NO_RANGE
                        ? undo_branch(unwinder, step.stack, from, step.branch.to)
                        : STACK_LOST;
    return outcome;
}

static inline const struct outcome *count_step(struct unwinder *unwinder, struct step step,
                                               uint64_t weight) {
    struct outcome *outcome = step_outcomes_slot(&unwinder->steps, step);
    if (!outcome->is_known)
        *outcome = work_out(unwinder, step);
    outcome->weight = saturating_add(outcome->weight, weight);
    return outcome;
}

void unwinder_add(struct unwinder *unwinder, const struct stack_sample *sample) {
    struct step step = {.stack = STACK_IGNORED, .range_end = NO_RANGE};
    if (unwinder->use != STACKS_UNUSED && sample->caller_count) {
        if (frame_at(unwinder, sample->callers[0]).is_unsettled)
            return;
        if (unwinder->use == STACKS_CONTEXTS)
            step.stack = sampled_stack(unwinder, sample);
    }
    for (size_t i = 0; i < sample->branch_count; i++) {
        step.branch = sample->branches[i];
        if (step.branch.from == ADDRESS_EXTERNAL && step.branch.to == ADDRESS_EXTERNAL)
            continue;
        const struct outcome *outcome = count_step(unwinder, step, sample->weight);
        if (outcome->from_code)
            step.range_end = step.branch.from;
        else if (outcome->to_code)
            step.range_end = ADDRESS_EXTERNAL;
        if (is_in_tree(step.stack))
            step.stack = outcome->stack;
    }
}

// The number in `into` of each stack of `from`, by `push`. The caller frees the array.
static uint64_t *copy_stacks(struct stack_tree *into, const struct stack_tree *from,
                             uint64_t (*push)(struct stack_tree *, uint64_t, uint64_t)) {
    uint64_t *numbers = xcalloc(from->nodes.count + 1, sizeof(*numbers));
    for (uint64_t stack = 1; stack <= from->nodes.count; stack++) {
        struct stack_node node = stack_tree_node(from, stack);
        numbers[stack] = push(into, numbers[node.parent], node.address);
    }
    return numbers;
}

void unwinder_absorb(struct unwinder *into, struct unwinder *from) {
    SCOPED(freep) uint64_t *numbers = copy_stacks(&into->stacks, &from->stacks, stack_tree_push);
    MAP_FOR_EACH (entry, &from->steps) {
        struct step step = entry->key;
        struct outcome outcome = entry->value;
        step.stack = is_in_tree(step.stack) ? numbers[step.stack] : step.stack;
        outcome.stack = is_in_tree(outcome.stack) ? numbers[outcome.stack] : outcome.stack;
        struct outcome *sum = step_outcomes_slot(&into->steps, step);
        outcome.weight = saturating_add(outcome.weight, sum->weight);
        *sum = outcome;
    }
}

// The compiler sees no context across a frame of another binary.
static uint64_t push_visible(struct stack_tree *tree, uint64_t stack, uint64_t call) {
    if (call == UNKNOWN_CALL)
        return stack;
    return call == ADDRESS_EXTERNAL ? 0 : stack_tree_push(tree, stack, call);
}

static void add_to(uint64_t *sum, uint64_t weight) {
    *sum = saturating_add(*sum, weight);
}

// Sums weights, which are scaled only once they are complete.
static void sum_steps(const struct unwinder *unwinder, const uint64_t *numbers,
                      struct stack_span_counts *ranges, struct stack_span_counts *branches) {
    MAP_FOR_EACH (entry, &unwinder->steps) {
        const struct step *step = &entry->key;
        const struct outcome *outcome = &entry->value;
        if (!outcome->to_code)
            continue;
        struct stack_span range = {0, step->branch.to, step->range_end};
        struct stack_span branch = {0, ADDRESS_EXTERNAL, step->branch.to};
        if (outcome->from_code)
            branch.from = step->branch.from;
        if (numbers && is_in_tree(step->stack))
            range.stack = numbers[step->stack];
        if (numbers && is_in_tree(outcome->stack) && outcome->from_code)
            branch.stack = numbers[outcome->stack];
        if (outcome->has_range)
            add_to(stack_span_counts_slot(ranges, range), outcome->weight);
        add_to(stack_span_counts_slot(branches, branch), outcome->weight);
    }
}

static void finish_flat(const struct unwinder *unwinder, uint64_t unit, struct counts *counts) {
    SCOPED(stack_span_counts_deinit) struct stack_span_counts ranges = {0}, branches = {0};
    sum_steps(unwinder, NULL, &ranges, &branches);
    MAP_FOR_EACH (entry, &ranges)
        add_to(range_counts_slot(&counts->ranges, (struct range){entry->key.from, entry->key.to}),
               counts_scale(entry->value, unit));
    MAP_FOR_EACH (entry, &branches)
        add_to(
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
        add_to(stack_span_counts_slot(into, entry->key), entry->value);
}

static void finish_contexts(const struct unwinder *unwinder, uint64_t unit,
                            struct context_counts *contexts) {
    SCOPED(freep)
    uint64_t *numbers = copy_stacks(&contexts->stacks, &unwinder->stacks, push_visible);
    SCOPED(stack_span_counts_deinit) struct stack_span_counts ranges = {0}, branches = {0};
    sum_steps(unwinder, numbers, &ranges, &branches);
    add_scaled(&contexts->ranges, &ranges, unit);
    add_scaled(&contexts->branches, &branches, unit);
}

void unwinder_finish(struct unwinder *unwinder, uint64_t unit, struct counts *counts) {
    finish_flat(unwinder, unit, counts);
    if (unwinder->use != STACKS_CONTEXTS)
        return;
    if (!counts->contexts)
        counts->contexts = xcalloc(1, sizeof(*counts->contexts));
    finish_contexts(unwinder, unit, counts->contexts);
}
