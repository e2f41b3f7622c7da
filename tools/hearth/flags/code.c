// The flags that steer code generation. None of them may change what a program means.
#include "hearth/flags/flags.h"

void flags_for_recording(struct flags *flags) {
    // Line tables alone would not say which file a static belongs to.
    flags_add(&flags->compile, "-g");
    flags_add(&flags->compile, "-fdebug-info-for-profiling");
    flags_add(&flags->link, "-Wl,--build-id");
}

static bool has_unique_names(const struct profile *profile) {
    VECTOR_FOR_EACH (name, &profile->names.strings)
        if (strstr(*name, ".__uniq."))
            return true;
    return profile->traits.unique_suffixes;
}

// The two builds must name functions and places alike, and the profile shows how the first did.
static void match_recorded_build(struct flags *flags, const struct profile *profile) {
    flags_add(&flags->compile, profile->traits.probes ? "-fpseudo-probe-for-profiling"
                                                      : "-fdebug-info-for-profiling");
    if (has_unique_names(profile))
        flags_add(&flags->compile, "-funique-internal-linkage-names");
    if (profile->traits.flow_sensitive)
        flags_add_llvm(flags, "-enable-fs-discriminator");
}

static void lay_out_code(struct flags *flags) {
    flags_add_llvm(flags, "-enable-ext-tsp-block-placement");

    // lld orders sections by call counts unasked, and GNU ld groups them by their prefix.
    flags_add(&flags->compile, "-ffunction-sections");
    if (flags->linker != LINKER_BFD)
        flags_add(&flags->link, "-Wl,-z,keep-text-section-prefix");
}

// LLVM warns of splitting by a profile that is not flow-sensitive. The plugin can stop that in the
// compiler, but not in the linker, so LTO splits only by one that is, and only lld can be told so.
static void split_by_heat(struct flags *flags, const struct profile *profile) {
    if (profile->traits.flow_sensitive && flags->linker == LINKER_LLD) {
        flags_add(&flags->both, "-fsplit-machine-functions");
        if (flags->plugin_llvm >= 22)
            flags_add(&flags->link, "-Wl,-mllvm,-partition-static-data-sections");
    } else if (profile->traits.flow_sensitive || flags->plugin_llvm >= 22) {
        flags_add(&flags->compile, "-Xclang");
        flags_add(&flags->compile, "-fsplit-machine-functions");
    }
}

// Simplifying early would change what probes and flow-sensitive discriminators stand for, and undo
// a pre-inliner's choices. It needs Hearth's tables to tell what the recorded build inlined.
static void refine_weights(struct flags *flags, const struct profile *profile) {
    struct profile_traits traits = profile->traits;
    if (!flags->plugin_llvm || !TABLE_COUNT(&profile->tables, runs) || traits.probes ||
        traits.flow_sensitive || traits.full_contexts || traits.preinlined)
        return;
    flags_add(&flags->compile, "-mllvm");
    flags_add(&flags->compile, "-hearth-weights");
}

void flags_for_code(struct flags *flags, const struct profile *profile) {
    match_recorded_build(flags, profile);
    refine_weights(flags, profile);
    lay_out_code(flags);
    split_by_heat(flags, profile);
    if (flags->plugin_llvm)
        flags_add_llvm(flags, "-salvage-stale-profile");
}
