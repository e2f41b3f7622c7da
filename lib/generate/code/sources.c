// Notes where each function of the profile is declared, so that a report can show its source.
#include "generate/code/generator.h"

static void describe_scope(struct generator *generator, const struct source_scope *scope,
                           struct u64_map *seen) {
    for (; scope && !(*u64_map_slot(seen, (uintptr_t)scope))++; scope = scope->caller)
        if (*scope->file)
            TABLE_ADD(&generator->profile->tables, sources,
                      .function = generator_name(generator, scope->function),
                      .file = generator_name(generator, scope->file), .line = scope->line);
}

void describe_sources(struct generator *generator) {
    SCOPED(u64_map_deinit) struct u64_map seen = {0};
    VECTOR_FOR_EACH (function, &generator->sampled) {
        VECTOR_FOR_EACH (piece, &(*function)->pieces) {
            const struct source_place *place = binary_place_at(generator->binary, piece->start);
            for (; place && place->scope; place++)
                describe_scope(generator, place->scope, &seen);
        }
    }
}
