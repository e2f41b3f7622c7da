// LLVM's profile knows a function only by its name, so static functions of one name in different
// files get the sum of their samples. Copies of one function from a header are no such case.
#include "generate/code/generator.h"
#include "support/io/file.h"
#include "support/text/demangle.h"

enum { LEAST_SHARE_PARTS = 200, MOST_NAMED = 3 };

static const struct source_scope *declaration_of(struct generator *generator, uint64_t address) {
    const struct source_place *place = binary_place_at(generator->binary, address);
    const struct source_scope *scope = place ? place->scope : NULL;
    while (scope && scope->caller)
        scope = scope->caller;
    return scope;
}

static bool describe_namesakes(struct generator *generator, const struct function *function,
                               struct buffer *out) {
    const struct source_scope *first = declaration_of(generator, function->pieces.items[0].start);
    VECTOR_FOR_EACH (piece, &function->pieces) {
        const struct source_scope *other = declaration_of(generator, piece->start);
        if (!first || !other || strcmp(first->file, other->file) == 0)
            continue;
        SCOPED(freep) char *name = demangle_briefly(function->name);
        buffer_printf(out, "%s%s (%s and %s)", out->count ? ", " : "", name, path_base(first->file),
                      path_base(other->file));
        return true;
    }
    return false;
}

void warn_of_namesakes(struct generator *generator) {
    struct profile *profile = generator->profile;
    SCOPED(u64_map_deinit) struct u64_map totals = {0}; // by name
    uint64_t all = 0, found = 0;
    VECTOR_FOR_EACH (root, &profile->roots) {
        count_add(u64_map_slot(&totals, root->samples->name.id), root->samples->total);
        count_add(&all, root->samples->total);
    }
    SCOPED(buffer_deinit) struct buffer named = {0};
    VECTOR_FOR_EACH (function, &generator->sampled)
        if (found < MOST_NAMED && (*function)->pieces.count > 1 &&
            *u64_map_slot(&totals, generator_name(generator, (*function)->name).id) >
                all / LEAST_SHARE_PARTS)
            found += describe_namesakes(generator, *function, &named);
    if (found)
        warnings_add(
            generator->options->warnings,
            error_hint(error_new("%s: static functions of one name share their samples: %s",
                                 binary_info(generator->binary)->path, buffer_string(&named)),
                       "rename one, or add clang's -funique-internal-linkage-names to the recorded "
                       "build, and record again"));
}
