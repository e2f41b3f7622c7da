#include "hearth/flags/flags.h"

#include "support/quote.h"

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

void flags_add_llvm(struct flags *flags, const char *option) {
    flags_add(&flags->compile, "-mllvm");
    flags_add(&flags->compile, "%s", option);
    if (flags->linker == LINKER_LLD)
        flags_add(&flags->link, "-Wl,-mllvm,%s", option);
}
