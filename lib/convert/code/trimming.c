#include "convert/code/trimming.h"

struct thresholds thresholds_of(const struct summary *summary, const struct code_options *options) {
    return (struct thresholds){
        .hot = options->hot_count >= 0 ? (uint64_t)options->hot_count
                                       : summary_threshold(summary, options->hot_cutoff),
        .cold = options->cold_count >= 0 ? (uint64_t)options->cold_count
                                         : summary_threshold(summary, options->cold_cutoff),
        .hottest = summary_threshold(summary, SUMMARY_SCALE / 10),
    };
}

static bool is_below(const struct profile_root *root, void *least) {
    return root->samples->total < *(const uint64_t *)least;
}

void trim_functions(struct profile *profile, uint64_t least) {
    profile_remove_roots(profile, is_below, &least);
}

static bool is_initializer(const struct names *names, const struct samples *samples) {
    struct text name = text_from(names_string(names, samples->name));
    return text_starts_with(name, "__cxx_global_var_init") || text_starts_with(name, "__tls_init");
}

static bool is_initializer_root(const struct profile_root *root, void *names) {
    return is_initializer(names, root->samples);
}

static void trim_inlined_initializers(const struct names *names, struct samples *samples) {
    size_t kept = 0;
    VECTOR_FOR_EACH (inlinee, &samples->inlinees) {
        if (is_initializer(names, inlinee->samples)) {
            samples_clear(inlinee->samples);
            continue;
        }
        trim_inlined_initializers(names, inlinee->samples);
        samples->inlinees.items[kept++] = *inlinee;
    }
    samples->inlinees.count = kept;
}

void trim_initializers(struct profile *profile) {
    profile_remove_roots(profile, is_initializer_root, &profile->names);
    VECTOR_FOR_EACH (root, &profile->roots)
        trim_inlined_initializers(&profile->names, root->samples);
}
