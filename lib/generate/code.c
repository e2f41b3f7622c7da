#include "generate/code.h"

#include "generate/code/generator.h"
#include "profile/summary.h"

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
                     .nest = true},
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

struct error *generate_code(const struct execution *execution, const struct code_options *options,
                            struct profile *profile) {
    SCOPED(generator_deinit) struct generator generator =
        generator_for(execution, options, profile);
    SCOPED(raw_profile_deinit) struct raw_profile raw = {0};
    group_counts(&generator, &raw);
    return generate_from_raw(&generator, &raw);
}

struct error *generate_code_again(const struct execution *execution,
                                  const struct code_options *options, struct profile *profile) {
    SCOPED(generator_deinit) struct generator generator =
        generator_for(execution, options, profile);
    return regenerate_profile(&generator);
}
