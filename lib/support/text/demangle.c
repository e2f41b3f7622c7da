#include "support/text/demangle.h"

#include "support/containers/buffer.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

// A name may refer back to its own parts, so each few bytes can double its length.
enum { LONGEST_NAME = 16 << 10 };

struct output {
    struct buffer text;
    jmp_buf give_up; // libiberty has no other way to be stopped
};

typedef int demangler(const char *symbol, int options, demangle_callbackref put, void *context);

static void put_piece(const char *piece, size_t size, void *context) {
    struct output *output = context;
    if (output->text.count + size > LONGEST_NAME)
        longjmp(output->give_up, 1);
    buffer_put(&output->text, piece, size);
}

static bool try_demangler(demangler *run, const char *symbol, int options, struct output *output) {
    output->text.count = 0;
    if (setjmp(output->give_up))
        return false;
    return run(symbol, options, put_piece, output);
}

static char *demangle_with(const char *symbol, int options) {
    struct output output = {0};
    bool is_readable = try_demangler(rust_demangle_callback, symbol, options, &output) ||
                       try_demangler(cplus_demangle_v3_callback, symbol, options, &output);
    char *name = xstrdup(is_readable ? buffer_string(&output.text) : symbol);
    buffer_deinit(&output.text);
    return name;
}

char *demangle(const char *symbol) {
    return demangle_with(symbol, DMGL_ANSI | DMGL_PARAMS);
}

char *demangle_briefly(const char *symbol) {
    return demangle_with(symbol, DMGL_ANSI);
}
