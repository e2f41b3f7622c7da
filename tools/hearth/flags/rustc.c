// The flags for rustc. They leave its symbols' hashes alone, which a change to Cargo.toml would not.
#include "hearth/flags/flags.h"

// Cargo's release profile strips the debug information, and a later flag wins.
static void describe_places(struct flags *flags) {
    flags_add(&flags->compile, "-Cdebuginfo=1");
    flags_add(&flags->link, "-Cstrip=none");
    if (flags->compiler.discriminator_option)
        flags_add(&flags->compile, "%s", flags->compiler.discriminator_option);
}

void flags_for_rustc_recording(struct flags *flags) {
    describe_places(flags);
    flags_add_linker(flags, "--build-id");
}

// rustc reads LLVM's options before it loads a plugin, so one of LLVM's own names the profile.
struct error *flags_for_rustc_plugin(struct flags *flags, const char *path) {
    if (!flags->compiler.takes_unstable_options && flags->compiler.sample_use_option[1] == 'C')
        return error_hint(
            error_new("only a nightly rustc loads plugins, so it gets the profile alone"),
            "use nightly, or pass --no-plugin");
    SCOPED(freep) char *plugin = NULL, *script = NULL;
    TRY(find_plugin(flags, &plugin, &script));
    if (strpbrk(plugin, " \t\n,"))
        return error_hint(error_new("%s: rustc cannot load a plugin from such a path", plugin),
                          "install Hearth where no name has a space or a comma");
    flags_add(&flags->compile, "-Zllvm-plugins=%s", plugin);
    flags_add(&flags->compile, "-Cllvm-args=-sample-profile-file=%s", path);
    flags_add_linker(flags, "--default-script=%s", script);
    return NULL;
}

struct error *rustc_check_path(const char *path) {
    return strpbrk(path, " \t\n") ? error_new("%s: RUSTFLAGS cannot hold a path with a space", path)
                                  : NULL;
}

struct error *flags_for_rustc(struct flags *flags, const char *path) {
    TRY(error_hint(rustc_check_path(path), "keep the profile in another folder"));
    flags_add(&flags->compile, "%s=%s", flags->compiler.sample_use_option, path);
    describe_places(flags);
    flags_add(&flags->compile, "-Cllvm-args=-sample-profile-use-profi");
    flags_add(&flags->compile, "-Cllvm-args=-enable-ext-tsp-block-placement");
    flags_add(&flags->compile, "-Cllvm-args=-ext-tsp-apply-without-profile=false");
    return NULL;
}
