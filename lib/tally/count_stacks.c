// The counter's handling of call stacks.
#include "tally/counter.h"

// Frames in other modules are left out.
void count_call_path(struct counter *counter) {
    struct call_path *path = NULL;
    uint64_t key = 0;
    size_t depth = 0;
    for (size_t i = counter->callers.count; i-- > 0;) {
        if (tag_of(counter->callers.items[i]) != counter->tag)
            continue;
        uint64_t address = counter->callers.items[i] - (i > 0); // back into the call
        uint64_t parent = key;
        key = hash_combine(parent, address) | 1;
        path = call_paths_slot(&counter->current->paths, key);
        *path = (struct call_path){parent, address, path->self, ++depth};
    }
    if (path)
        count_add(&path->self, counter->weight);
}

static void unwind_in_module(struct counter *counter, uint64_t tag) {
    counter->untagged_callers.count = counter->untagged_branches.count = 0;
    VECTOR_FOR_EACH (caller, &counter->callers)
        VECTOR_PUSH(&counter->untagged_callers, untag(*caller, tag));
    VECTOR_RESERVE(&counter->untagged_branches, counter->branches.count);
    struct branch *untagged = counter->untagged_branches.items;
    VECTOR_FOR_EACH (branch, &counter->branches)
        *untagged++ = (struct branch){untag(branch->from, tag), untag(branch->to, tag)};

    struct unwinder **unwinder = series_unwinder(counter->current, tag_index(tag));
    if (!*unwinder)
        *unwinder = unwinder_open(counter_binary(counter, tag), counter->options->stack_use);
    unwinder_add(*unwinder, &(struct stack_sample){
                                .callers = counter->untagged_callers.items,
                                .caller_count = counter->untagged_callers.count,
                                .branches = counter->untagged_branches.items,
                                .branch_count = counter->branches.count,
                                .weight = counter->weight,
                            });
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
    counter->tags.count = 0;
    note_tag(counter, counter->tag);
    for (size_t i = 0; i < counter->branches.count; i++) {
        struct branch branch = counter->branches.items[i];
        if (tag_of(branch.from) != counter->tag || tag_of(branch.to) != counter->tag) {
            note_tag(counter, branch.from);
            note_tag(counter, branch.to);
        }
    }
    VECTOR_FOR_EACH (tag, &counter->tags)
        unwind_in_module(counter, *tag);
}
