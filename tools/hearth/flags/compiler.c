#include "hearth/flags/compiler.h"

#include "hearth/process.h"
#include "support/io/file.h"
#include "support/text/quote.h"

#include <stdio.h>
#include <unistd.h>

// Empty if the compiler fails.
static struct buffer ask(const char *prefix, const char *command, const char *arguments) {
    SCOPED(freep) char *words = access(command, X_OK) == 0 && strchr(command, '/')
                                    ? quote_for_shell(command)
                                    : xstrdup(command);
    SCOPED(freep) char *line = xasprintf("%s %s %s || true", prefix, words, arguments);
    struct buffer answer = {0};
    error_free(
        process_run((struct process_job){command, SHELL_COMMAND(line), .output = &answer}, NULL));
    return answer;
}

static unsigned number_after(const struct buffer *answer, const char *marker) {
    struct text rest = buffer_text(answer);
    uint64_t number;
    return text_take_through(&rest, marker) && text_take_decimal(&rest, &number) ? number : 0;
}

static bool lists(struct buffer *help, const char *option) {
    SCOPED(freep) char *entry = xasprintf(" %s=", option + strlen("-C"));
    return strstr(buffer_string(help), entry);
}

static void identify_rustc(const char *command, struct compiler *compiler) {
    static const char *const discriminator_options[] = {
        "-Cdebuginfo-for-profiling", "-Zdebuginfo-for-profiling", "-Zdebug-info-for-profiling"};
    SCOPED(buffer_deinit) struct buffer version = ask("", command, "-vV"),
                                        stable = ask("", command, "-C help"),
                                        unstable = ask("RUSTC_BOOTSTRAP=1", command, "-Z help"),
                                        accepted =
                                            ask("", command, "-Zunstable-options --print sysroot");
    compiler->kind = COMPILER_RUSTC;
    compiler->version = number_after(&version, "LLVM version: ");
    compiler->takes_unstable_options = accepted.count;
    bool is_stable = lists(&stable, "-Cprofile-sample-use");
    compiler->sample_use_option = is_stable ? "-Cprofile-sample-use" : "-Zprofile-sample-use";
    for (size_t i = 0; i < ARRAY_COUNT(discriminator_options); i++) {
        const char *option = discriminator_options[i];
        if (option[1] == 'C' ? lists(&stable, option)
                             : lists(&unstable, option) && (accepted.count || !is_stable))
            compiler->discriminator_option = option;
    }
}

struct error *compiler_identify(const char *command, struct compiler *compiler) {
    *compiler = (struct compiler){0};
    if (strstr(path_base(command), "rustc")) {
        identify_rustc(command, compiler);
    } else {
        SCOPED(buffer_deinit) struct buffer macros = ask("", command, "-dM -E -x c /dev/null");
        unsigned clang = number_after(&macros, "#define __clang_major__ ");
        compiler->kind = clang ? COMPILER_CLANG : COMPILER_GCC;
        compiler->version = clang ? clang : number_after(&macros, "#define __GNUC__ ");
    }
    if (compiler->version)
        return NULL;
    *compiler = (struct compiler){0};
    return error_hint(error_new("%s: cannot run it as clang, gcc or rustc", command),
                      "check that it is installed, or give its path with --compiler");
}

const char *default_clang(void) {
    static char name[16];
    snprintf(name, sizeof(name), "clang-%d", HEARTH_PLUGIN_LLVM);
    SCOPED(buffer_deinit) struct buffer path = ask("command -v", name, "");
    return path.count ? name : "clang";
}

struct error *compiler_check_channel(const struct compiler *compiler) {
    if (compiler->kind != COMPILER_RUSTC || compiler->takes_unstable_options ||
        compiler->sample_use_option[1] == 'C')
        return NULL;
    return error_hint(error_new("this rustc is a stable one, and a sample profile needs nightly"),
                      "set RUSTUP_TOOLCHAIN=nightly, or set RUSTC_BOOTSTRAP=1 to unlock this one");
}
