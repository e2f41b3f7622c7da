// The order of the stages that make a profile from a raw one.
#include "generate/code/records.h"
#include "generate/code/vtables.h"
#include "generate/contexts/preinliner.h"
#include "generate/refine/refine.h"

static int address_compare(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void list_sampled_functions(struct generator *generator, const struct raw_profile *raw) {
    SCOPED(u64_map_deinit) struct u64_map touched = {0}, seen = {0};
    VECTOR_FOR_EACH (group, &raw->groups) {
        for (size_t i = 0; i < group->stack.depth; i++)
            u64_map_slot(&touched, group->stack.calls[i]);
        VECTOR_FOR_EACH (range, &group->ranges)
            u64_map_slot(&touched, range->from);
        VECTOR_FOR_EACH (branch, &group->branches) {
            u64_map_slot(&touched, branch->from);
            u64_map_slot(&touched, branch->to);
        }
    }
    SCOPED(vector_deinit) VECTOR(uint64_t) addresses = {0};
    MAP_FOR_EACH (entry, &touched)
        VECTOR_PUSH(&addresses, entry->key);
    VECTOR_SORT(&addresses, address_compare);
    uint64_t piece_end = 0;
    VECTOR_FOR_EACH (address, &addresses) {
        if (*address < piece_end)
            continue;
        piece_end = binary_piece_at(generator->binary, *address).end;
        const struct function *function = binary_function_at(generator->binary, *address);
        if (function && !(*u64_map_slot(&seen, (uintptr_t)function))++)
            VECTOR_PUSH(&generator->sampled, function);
    }
}

static void list_named_functions(struct generator *generator) {
    SCOPED(u64_map_deinit) struct u64_map named = {0};
    VECTOR_FOR_EACH (root, &generator->profile->roots)
        for (size_t i = 0; i < root->context.depth; i++)
            u64_map_slot(&named, root->context.frames[i].function.id);
    SCOPED(vector_deinit) struct function_list functions = {0};
    binary_all_functions(generator->binary, generator->options->threads, &functions);
    VECTOR_FOR_EACH (function, &functions)
        if (u64_map_find(&named, generator_name(generator, (*function)->name).id))
            VECTOR_PUSH(&generator->sampled, *function);
}

static void list_symbols(struct generator *generator) {
    struct profile *profile = generator->profile;
    SCOPED(vector_deinit) struct function_list functions = {0};
    binary_all_functions(generator->binary, generator->options->threads, &functions);
    VECTOR_FOR_EACH (function, &functions)
        VECTOR_PUSH(&profile->symbols, names_intern(&profile->names, (*function)->name));
}

static void mark_inlined(struct samples *samples) {
    samples->attributes |= SAMPLES_SHOULD_BE_INLINED;
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        mark_inlined(inlinee->samples);
}

static void finish_profile(struct generator *generator) {
    binary_warn_of_gaps(generator->binary, generator->options->warnings);
    trim_initializers(generator->profile);
    if (generator->options->mark_all_inlined) {
        generator->profile->traits.preinlined = true;
        VECTOR_FOR_EACH (root, &generator->profile->roots)
            mark_inlined(root->samples);
    }
    if (generator->options->describe_sources)
        describe_sources(generator);
    if (generator->options->refine)
        warn_of_namesakes(generator);
    if (generator->options->list_symbols)
        list_symbols(generator);
}

static void finish_flat(struct generator *generator) {
    if (generator->options->trim_cold) {
        struct summary summary = summary_of(generator->profile);
        trim_functions(generator->profile, thresholds_of(&summary, generator->options).cold);
    }
    finish_profile(generator);
}

// What is hot is judged by whole functions, since contexts split their counts thinly.
static struct summary summary_of_tree(const struct context_tree *tree) {
    SCOPED(profile_deinit) struct profile flat = {0};
    VECTOR_FOR_EACH (record, &tree->records)
        samples_absorb(&flat, profile_function(&flat, (*record)->samples.name),
                       &(*record)->samples);
    return summary_of(&flat);
}

static void finish_contexts(struct context_tree *tree) {
    const struct code_options *options = tree->generator->options;
    struct summary summary = summary_of_tree(tree);
    struct thresholds thresholds = thresholds_of(&summary, options);
    if (options->preinliner.enabled)
        preinline(tree, thresholds);
    trim_contexts(tree, thresholds.hot);
    if (options->contexts.nest)
        context_tree_nest(tree);
    else
        context_tree_flatten(tree);
    finish_profile(tree->generator);
}

static void generate_flat(struct generator *generator, const struct raw_group *group) {
    if (generator->profile->traits.probes)
        generate_from_probes(generator, group);
    else
        generate_from_lines(generator, group);
    if (generator->options->refine)
        refine_lines(generator);
    VECTOR_FOR_EACH (root, &generator->profile->roots) {
        samples_include_inlinees(root->samples);
        samples_cover_calls(root->samples);
        if (generator->options->totals_from_lines)
            samples_total_lines(root->samples);
    }
    finish_flat(generator);
}

static void generate_contexts(struct generator *generator, const struct raw_profile *raw) {
    SCOPED(context_tree_deinit) struct context_tree tree = {.generator = generator};
    if (raw->kind == RAW_BY_STACK)
        generate_probe_contexts(&tree, raw);
    else
        generate_line_contexts(&tree, raw);
    share_vtable_reads(&tree);
    finish_contexts(&tree);
}

struct error *generate_from_raw(struct generator *generator, const struct raw_profile *raw) {
    generator->profile->traits.probes = binary_has_probes(generator->binary);
    list_sampled_functions(generator, raw);
    TRY(probes_read(&generator->probes, generator->binary, &generator->sampled));
    if (raw->kind == RAW_FLAT)
        generate_flat(generator, raw->groups.items);
    else
        generate_contexts(generator, raw);
    return NULL;
}

struct error *regenerate_profile(struct generator *generator) {
    generator->profile->symbols.count = 0;
    if (!generator->profile->traits.full_contexts) {
        finish_flat(generator);
        return NULL;
    }
    list_named_functions(generator);
    TRY(probes_read(&generator->probes, generator->binary, &generator->sampled));
    SCOPED(context_tree_deinit) struct context_tree tree = {.generator = generator};
    context_tree_take_roots(&tree);
    finish_contexts(&tree);
    return NULL;
}
