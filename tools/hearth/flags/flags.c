#include "hearth/flags/flags.h"

#include "support/text/quote.h"

void flags_deinit(struct flags *flags) {
    buffer_deinit(&flags->compile);
    buffer_deinit(&flags->link);
    buffer_deinit(&flags->both);
}

void flags_add(struct buffer *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    SCOPED(freep) char *word = xvasprintf(format, arguments);
    va_end(arguments);
    SCOPED(freep) char *quoted = quote_for_shell(word);
    buffer_printf(list, " %s", quoted);
}

void flags_add_linker(struct flags *flags, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    SCOPED(freep) char *option = xvasprintf(format, arguments);
    va_end(arguments);
    bool has_comma = strchr(option, ','); // at which -Wl would split it
    const char *prefix = flags_link_prefix(flags);
    if (has_comma)
        flags_add(&flags->link, "%s-Xlinker", prefix);
    flags_add(&flags->link, "%s%s%s", prefix, has_comma ? "" : "-Wl,", option);
}

// A plain -mllvm also goes to the assembler, which has no plugin and rejects its options. Compilers
// before 16 do not take -Xclang with an equals sign.
void flags_add_compiler_llvm(struct flags *flags, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    SCOPED(freep) char *option = xvasprintf(format, arguments);
    va_end(arguments);
    if (flags->plugin_llvm)
        flags_add(&flags->compile, "-Xclang=-mllvm");
    flags_add(&flags->compile, flags->plugin_llvm ? "-Xclang=%s" : "-Wp,-mllvm,%s", option);
}

void flags_add_llvm(struct flags *flags, const char *option) {
    flags_add_compiler_llvm(flags, "%s", option);
    if (flags->linker == LINKER_LLD)
        flags_add(&flags->link, "-Wl,-mllvm,%s", option);
}
