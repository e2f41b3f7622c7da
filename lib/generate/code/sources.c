// Notes where each function of the profile is declared, so that a report can show its source.
#include "generate/code/generator.h"

struct describer {
    struct generator *generator;
    struct u64_map seen_scopes, seen_files;
    uint64_t address;
};

// A header is not made up by `#line`, and there are many.
static struct name describe_file(struct describer *describer, const char *path) {
    struct profile *profile = describer->generator->profile;
    struct name file = generator_name(describer->generator, path);
    if (strstr(path, "/include/") || (*u64_map_slot(&describer->seen_files, file.id))++)
        return file;
    SCOPED(freep) char *unit =
        binary_unit_path_at(describer->generator->binary, describer->address);
    if (strcmp(unit, path) != 0)
        TABLE_ADD(&profile->tables, units, file, names_intern(&profile->names, unit));
    return file;
}

static void describe_position(struct describer *describer, const struct source_scope *scope,
                              struct source_position at) {
    if (at.line && *at.file && at.file != scope->file && strcmp(at.file, scope->file) != 0)
        TABLE_ADD(&describer->generator->profile->tables, strays,
                  generator_name(describer->generator, scope->function),
                  location_whole(scope, at).line, describe_file(describer, at.file), at.line);
}

static void describe_scope(struct describer *describer, const struct source_scope *scope) {
    for (; scope && !(*u64_map_slot(&describer->seen_scopes, (uintptr_t)scope))++;
         scope = scope->caller) {
        if (*scope->file)
            TABLE_ADD(&describer->generator->profile->tables, sources,
                      generator_name(describer->generator, scope->function),
                      describe_file(describer, scope->file), scope->line);
        if (scope->caller)
            describe_position(describer, scope->caller, scope->call);
    }
}

void describe_sources(struct generator *generator) {
    struct describer describer = {.generator = generator};
    VECTOR_FOR_EACH (function, &generator->sampled) {
        VECTOR_FOR_EACH (piece, &(*function)->pieces) {
            describer.address = piece->start;
            const struct source_place *place = binary_place_at(generator->binary, piece->start);
            for (; place && place->scope; place++) {
                describe_scope(&describer, place->scope);
                describe_position(&describer, place->scope, place->at);
            }
        }
    }
    u64_map_deinit(&describer.seen_scopes);
    u64_map_deinit(&describer.seen_files);
}
