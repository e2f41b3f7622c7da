// The flags that choose the linker, load the plugin and lay out what it places.
#include "hearth/flags/flags.h"
#include "support/io/file.h"
#include "support/io/path.h"

#include <unistd.h>

// The first is where the files are installed, and the second where they are built.
static const char *const folders[] = {"../lib/hearth", "../lib"};

struct error *find_beside_program(const char *name, char **found) {
    SCOPED(freep) char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return error_errno("cannot tell where hearth is installed");
    SCOPED(freep) char *bin = xstrndup(program, path_base(program) - program);
    for (size_t i = 0; i < ARRAY_COUNT(folders); i++) {
        SCOPED(freep) char *relative = xasprintf("%s/%s", folders[i], name);
        SCOPED(freep) char *path = path_resolve(bin, relative);
        if (access(path, R_OK) == 0) {
            *found = TAKE(path);
            return NULL;
        }
    }
    return error_new("%s is not installed with %s", name, program);
}

struct error *find_plugin(struct flags *flags, char **plugin, char **script) {
    enum { OLDEST_LLVM = 19, NEWEST_LLVM = 22 };
    unsigned llvm = flags->compiler.version ? flags->compiler.version : HEARTH_PLUGIN_LLVM;
    SCOPED(freep) char *name = llvm == HEARTH_PLUGIN_LLVM ? xstrdup("HearthPlugin.so")
                                                          : xasprintf("HearthPlugin-%u.so", llvm);
    SCOPED(error_freep) struct error *absent = find_beside_program(name, plugin);
    absent = absent ? absent : find_beside_program("hearth.ld", script);
    if (!absent) {
        flags->plugin_llvm = llvm;
        return NULL;
    }
    llvm = llvm ? llvm : NEWEST_LLVM;
    struct error *err = error_new("the plugin for LLVM %u is not installed, so these flags use the "
                                  "profile alone, and no data will be placed",
                                  llvm);
    if (llvm < OLDEST_LLVM || llvm > NEWEST_LLVM)
        return error_hint(err, "use LLVM %d to %d, or pass --no-plugin", OLDEST_LLVM, NEWEST_LLVM);
    return error_hint(err, "install llvm-%u-dev and build Hearth again, or pass --no-plugin", llvm);
}

// Other linkers reject lld's options, so lld must run even if the build has its own ideas. --ld-path
// outranks a project's -fuse-ld, and old libtool drops both but passes a response file on.
void flags_for_linker(struct flags *flags) {
    static const char *const names[] = {"lld", "bfd", "mold"};
    flags_add(&flags->link, "-fuse-ld=%s", names[flags->linker]);
    if (flags->linker != LINKER_LLD)
        return;
    flags_add(&flags->link, "--ld-path=ld.lld");
    SCOPED(freep) char *response_file = NULL;
    error_free(find_beside_program("lld.flags", &response_file));
    if (response_file)
        flags_add(&flags->link, "@%s", response_file);
    // GNU ld allows what these allow, so builds depend on it.
    flags_add(&flags->link, "-Wl,--undefined-version,-z,nostart-stop-gc");
}

struct error *flags_for_plugin(struct flags *flags, const char *profile_path) {
    SCOPED(freep) char *plugin = NULL, *script = NULL;
    TRY(find_plugin(flags, &plugin, &script));

    // Before LLVM 22, only -fplugin loads a library in time for its options.
    flags_add(&flags->compile, "-fplugin=%s", plugin);
    flags_add(&flags->compile, "-fpass-plugin=%s", plugin);
    flags_add_compiler_llvm(flags, "-hearth-profile=%s", profile_path);
    flags_add_llvm(flags, "-enable-vtable-profile-use");

    // Without this, LLVM would pack the variables that it guesses are hot, whoever writes them.
    flags_add(&flags->compile, "-fdata-sections");
    if (flags->linker == LINKER_LLD) {
        flags_add_linker(flags, "--load-pass-plugin=%s", plugin);
        flags_add_linker(flags, "--mllvm=-sample-profile-file=%s", profile_path);
    }
    // As a default script, it gives way to a project's own, and may be named twice.
    if (flags->linker == LINKER_MOLD)
        flags_add_compiler_llvm(flags, "-hearth-mold");
    else
        flags_add_linker(flags, "--default-script=%s", script);
    return NULL;
}
