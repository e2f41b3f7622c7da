// Runs a script in Duktape: run-js SCRIPT SEED ROUNDS. The script defines main(seed, rounds).
#include <duktape.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_SCRIPT_BYTES = 1 << 20 };

int main(int argc, char **argv) {
    static char script[MOST_SCRIPT_BYTES];
    FILE *file = argc == 4 ? fopen(argv[1], "r") : NULL;
    if (!file) {
        fputs("usage: run-js SCRIPT SEED ROUNDS\n", stderr);
        return 2;
    }
    size_t size = fread(script, 1, sizeof(script), file);
    fclose(file);

    duk_context *context = duk_create_heap_default();
    int failed = duk_peval_lstring(context, script, size);
    if (!failed) {
        duk_get_global_string(context, "main");
        duk_push_number(context, strtod(argv[2], NULL));
        duk_push_number(context, strtod(argv[3], NULL));
        failed = duk_pcall(context, 2);
    }
    fprintf(failed ? stderr : stdout, "%s\n", duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return failed ? 1 : 0;
}
