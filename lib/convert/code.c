#include "convert/code.h"

#include "convert/code/generator.h"
#include "convert/code/records.h"
#include "convert/code/trimming.h"

struct code_options code_options_default(void) {
    return (struct code_options){
        .describe_sources = true,
        .hot_count = -1,
        .cold_count = -1,
        .hot_cutoff = SUMMARY_HOT_CUTOFF,
        .cold_cutoff = SUMMARY_COLD_CUTOFF,
        .contexts = {.most_recursion = -1,
                     .most_depth = -1,
                     .most_stack_depth = -1,
                     .infer_tail_calls = true,
                     .most_tail_calls = -1,
                     .cold_depth = 1,
                     .nest = true,
                     .copy_into_base = true},
        .preinliner = {.enabled = true,
                       .use_code_sizes = true,
                       .sort_recursion = true,
                       .hot_threshold = 1500,
                       .replay_bonus = 100,
                       .growth = 12,
                       .least_limit = 100,
                       .most_limit = 50000},
    };
}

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

static void list_symbols(struct generator *generator) {
    SCOPED(vector_deinit) struct function_list functions = {0};
    binary_all_functions(generator->binary, generator->options->threads, &functions);
    VECTOR_FOR_EACH (function, &functions)
        VECTOR_PUSH(&generator->profile->symbols, generator_name(generator, (*function)->name));
}

static void generate_flat(struct generator *generator, const struct raw_group *group) {
    struct profile *profile = generator->profile;
    generate_from_lines(generator, group);
    VECTOR_FOR_EACH (root, &profile->roots) {
        samples_include_inlinees(root->samples);
        samples_cover_calls(root->samples);
        if (generator->options->totals_from_lines)
            samples_total_lines(root->samples);
    }
    if (generator->options->trim_cold) {
        struct summary summary = summary_of(profile);
        trim_functions(profile, thresholds_of(&summary, generator->options).cold);
    }
}

struct error *convert_code(struct binary *binary, const struct counts *counts,
                           const struct code_options *options, struct profile *profile) {
    SCOPED(generator_deinit)
    struct generator generator = {
        .binary = binary, .options = options, .accesses = &counts->accesses, .profile = profile};
    profile->traits.flow_sensitive = binary_is_flow_sensitive(binary);
    SCOPED(raw_profile_deinit) struct raw_profile raw = {0};
    group_counts(&generator, counts, &raw);
    list_sampled_functions(&generator, &raw);
    generate_flat(&generator, raw.groups.items);
    trim_initializers(profile);
    if (options->describe_sources)
        describe_sources(&generator);
    if (options->list_symbols)
        list_symbols(&generator);
    return NULL;
}
