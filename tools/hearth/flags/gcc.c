// The flags for GCC's AutoFDO. There is no plugin, so the profile is all that it gets.
#include "hearth/flags/flags.h"
#include "profile/format/gcov.h"

enum { FIRST_GCC_WITH_SAFE_CLONES = 14 };

void flags_for_gcc_recording(struct flags *flags) {
    flags_add(&flags->compile, "-g");
    flags_add(&flags->link, "-Wl,--build-id");
}

struct error *flags_for_gcc(struct flags *flags, struct text profile, const char *path) {
    unsigned gcc = flags->compiler.version, wanted = gcc >= FIRST_GCOV3_GCC ? 3 : 2;
    if (gcc && gcc < FIRST_GCOV2_GCC)
        return error_hint(error_new("GCC %u reads an older format than Hearth writes", gcc),
                          "use GCC %d or later", FIRST_GCOV2_GCC);
    if (gcc && gcov_profile_version(profile) != wanted)
        return error_hint(
            error_new("%s: GCC %u needs version %u of the gcov format", path, gcc, wanted),
            "make it with hearth merge PROFILE --format gcov%s -o NEW", wanted == 3 ? "3" : "");
    flags_add(&flags->both, "-fauto-profile=%s", path);
    // A profile turns cloning on. Older releases then crash where sampled counts do not add up.
    if (gcc < FIRST_GCC_WITH_SAFE_CLONES)
        flags_add(&flags->both, "-fno-ipa-cp-clone");
    return NULL;
}
