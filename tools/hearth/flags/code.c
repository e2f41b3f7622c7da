// The flags that steer code generation. None of them may change what a program means.
#include "hearth/flags/flags.h"

void flags_for_recording(struct flags *flags) {
    // Line tables alone would not say which file a static belongs to.
    flags_add(&flags->compile, "-g");
    flags_add(&flags->compile, "-fdebug-info-for-profiling");
    flags_add(&flags->link, "-Wl,--build-id");
}

void flags_for_second_round(struct flags *flags) {
    flags_add(&flags->compile, "-g");
    flags_add(&flags->compile, "-fbasic-block-address-map");
    if (flags->linker == LINKER_LLD)
        flags_add_linker(flags, "--lto-basic-block-address-map");
    flags_add(&flags->link, "-Wl,--build-id");
}

static bool has_name_with(const struct profile *profile, const char *part) {
    VECTOR_FOR_EACH (name, &profile->names.strings)
        if (strstr(*name, part))
            return true;
    return false;
}

// The two builds must name functions and places alike, and the profile shows how the first did.
static void match_recorded_build(struct flags *flags, const struct profile *profile) {
    flags_add(&flags->compile, profile->traits.probes ? "-fpseudo-probe-for-profiling"
                                                      : "-fdebug-info-for-profiling");
    if (profile->traits.unique_suffixes || has_name_with(profile, ".__uniq."))
        flags_add(&flags->compile, "-funique-internal-linkage-names");
    // Under -g, clang wraps each OpenMP region in a second function, and numbers them differently.
    // It also changes a few functions' machine code, which a second round's layout has to match.
    if (has_name_with(profile, ".omp_outlined_debug__") || TABLE_COUNT(&profile->tables, blocks))
        flags_add(&flags->compile, "-g");
    if (profile->traits.flow_sensitive)
        flags_add_llvm(flags, "-enable-fs-discriminator");
}

static void lay_out_code(struct flags *flags) {
    flags_add_llvm(flags, "-enable-ext-tsp-block-placement");
    if (flags->plugin_llvm)
        flags_add_llvm(flags, "-ext-tsp-apply-without-profile=false");

    // lld orders sections by call counts unasked, and GNU ld groups them by their prefix.
    flags_add(&flags->compile, "-ffunction-sections");
    if (flags->linker != LINKER_BFD)
        flags_add(&flags->link, "-Wl,-z,keep-text-section-prefix");
}

// Some functions break when they are split, so splitting needs the plugin to exempt them. The driver
// passes the flag on to an LTO link, where only lld loads the plugin. There LLVM also warns of a
// profile that is not flow-sensitive, which the plugin can prevent only in the compiler. And LLVM
// cannot assemble the probes of a split function.
static void split_by_heat(struct flags *flags, const struct profile *profile) {
    if (flags->linker != LINKER_LLD || flags->plugin_llvm < 22 || profile->traits.probes)
        return;
    bool splits_at_link = profile->traits.flow_sensitive;
    flags_add(splits_at_link ? &flags->both : &flags->compile, "-fsplit-machine-functions");
    flags_add_linker(flags, splits_at_link ? "--mllvm=-partition-static-data-sections"
                                           : "--mllvm=-split-machine-functions=false");
}

// Simplifying early would change what probes and flow-sensitive discriminators stand for, and undo
// a pre-inliner's choices. It needs Hearth's tables to tell what the recorded build inlined.
static void refine_weights(struct flags *flags, const struct profile *profile) {
    struct profile_traits traits = profile->traits;
    if (!flags->plugin_llvm || !TABLE_COUNT(&profile->tables, runs) || traits.probes ||
        traits.flow_sensitive || traits.full_contexts || traits.preinlined)
        return;
    flags_add_compiler_llvm(flags, "-hearth-weights");
}

void flags_for_code(struct flags *flags, const struct profile *profile) {
    match_recorded_build(flags, profile);
    refine_weights(flags, profile);
    lay_out_code(flags);
    split_by_heat(flags, profile);
    if (flags->plugin_llvm)
        flags_add_llvm(flags, "-salvage-stale-profile");
}
