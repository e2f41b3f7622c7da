// The counter's handling of call stacks.
#include "tally/counting/counter.h"

// Frames in other modules are left out.
void count_stack(struct counter *counter) {
    struct stack_counts *stacks = &counter->current->stacks;
    uint64_t stack = 0;
    for (size_t i = counter->callers.count; i-- > 0;)
        if (tag_of(counter->callers.items[i]) == counter->tag) // step back into the call
            stack = stack_tree_push(&stacks->tree, stack, counter->callers.items[i] - (i > 0));
    if (stack)
        stack_counts_add(stacks, stack, counter->weight);
}

// Returns how many ends of branches lie in other modules.
static size_t untag_sample(struct counter *counter, uint64_t tag) {
    VECTOR_RESERVE(&counter->untagged_callers, counter->callers.count);
    VECTOR_RESERVE(&counter->untagged_branches, counter->branches.count);
    for (size_t i = 0, count = counter->callers.count; i < count; i++)
        counter->untagged_callers.items[i] = untag(counter->callers.items[i], tag);
    size_t others = 0;
    for (size_t i = 0, count = counter->branches.count; i < count; i++) {
        struct branch branch = counter->branches.items[i];
        struct branch untagged = {branch.from - tag, branch.to - tag};
        if (tag_of(untagged.from | untagged.to)) {
            untagged = (struct branch){untag(branch.from, tag), untag(branch.to, tag)};
            others += tag_of(branch.from) && untagged.from == ADDRESS_EXTERNAL;
            others += tag_of(branch.to) && untagged.to == ADDRESS_EXTERNAL;
        }
        counter->untagged_branches.items[i] = untagged;
    }
    return others;
}

// Returns whether the sample has branches in other modules too.
static bool unwind_in_module(struct counter *counter, uint64_t tag) {
    size_t others = untag_sample(counter, tag);
    struct unwinder **unwinder = series_unwinder(counter->current, tag_index(tag));
    if (!*unwinder)
        *unwinder = unwinder_open(counter_binary(counter, tag), counter->options->stack_use);
    unwinder_add(*unwinder, &(struct stack_sample){
                                .callers = counter->untagged_callers.items,
                                .caller_count = counter->callers.count,
                                .branches = counter->untagged_branches.items,
                                .branch_count = counter->branches.count,
                                .weight = counter->weight,
                            });
    return others;
}

static void note_tag(struct counter *counter, uint64_t tagged_address) {
    uint64_t tag = tag_of(tagged_address);
    VECTOR_FOR_EACH (known, &counter->tags)
        if (*known == tag)
            return;
    if (tag)
        VECTOR_PUSH(&counter->tags, tag);
}

void count_in_contexts(struct counter *counter) {
    if (!unwind_in_module(counter, counter->tag))
        return;
    counter->tags.count = 0;
    VECTOR_FOR_EACH (branch, &counter->branches) {
        note_tag(counter, branch->from);
        note_tag(counter, branch->to);
    }
    VECTOR_FOR_EACH (tag, &counter->tags)
        if (*tag != counter->tag)
            unwind_in_module(counter, *tag);
}
