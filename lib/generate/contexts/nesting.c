// Turns a tree of contexts into the shape of an ordinary profile, which costs the compiler less to
// read: a callee goes inside its caller, as if it had been inlined there.
#include "generate/code/records.h"
#include "generate/contexts/context_tree.h"

// The first record to reach a function gives it its attributes.
static void add_to_base(struct profile *profile, const struct samples *samples) {
    struct samples *base = profile_find_function(profile, samples->name);
    if (!base) {
        base = profile_function(profile, samples->name);
        base->attributes = samples->attributes;
    }
    samples_absorb(profile, base, samples);
}

// Takes the calls to `callee` off their line, and the line itself if that empties it.
static uint64_t remove_calls(struct samples *caller, struct location at, struct name callee) {
    struct body_line *line = samples_find_line(caller, at);
    if (!line)
        return 0;
    uint64_t calls = 0;
    size_t kept = 0;
    VECTOR_FOR_EACH (target, &line->targets) {
        if (name_equal(target->name, callee))
            calls = min_u64(target->count, line->count);
        else
            line->targets.items[kept++] = *target;
    }
    line->targets.count = kept;
    line->count -= calls;
    if (!line->count) {
        vector_deinit(&line->targets);
        memmove(line, line + 1, (VECTOR_LAST(&caller->lines) - line) * sizeof(*line));
        caller->lines.count--;
    }
    return calls;
}

static void move_into_caller(struct profile *profile, struct samples *caller, struct location at,
                             struct samples *callee) {
    count_add(&caller->total, callee->total);
    caller->total -= min_u64(remove_calls(caller, at, callee->name), caller->total);
    struct samples *inlinee = samples_inlinee(profile, caller, at, callee->name);
    samples_clear(inlinee);
    *inlinee = *callee;
    inlinee->head = 0;
    *callee = (struct samples){0};
}

static void nest_children(struct generator *generator, const struct context_node *parent) {
    bool copies = generator->options->contexts.copy_into_base;
    VECTOR_FOR_EACH (child, &parent->children) {
        nest_children(generator, *child);
        if (!(*child)->record)
            continue;
        struct samples *callee = &(*child)->record->samples;
        if (copies || !parent->record)
            add_to_base(generator->profile, callee);
        if (!parent->record)
            continue;
        callee->attributes |= copies ? SAMPLES_COPIED_INTO_BASE : 0;
        move_into_caller(generator->profile, &parent->record->samples, (*child)->call, callee);
    }
}

void context_tree_nest(struct context_tree *tree) {
    nest_children(tree->generator, &tree->root);
    tree->generator->profile->traits.full_contexts = false;
}
