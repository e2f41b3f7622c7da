#include "generate/data/typed.h"

#include "binary/types/paths.h"

static int address_compare(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

void typer_init(struct typer *typer, const struct execution *execution, struct data_keys *keys) {
    *typer =
        (struct typer){execution, keys->profile, keys,
                       .pointers = {.types.binary = execution->binary, .objects = &keys->objects}};
    SCOPED(vector_deinit) VECTOR(uint64_t) ips = {0};
    MAP_FOR_EACH (entry, &execution->data.traffic)
        if (entry->key.ip)
            VECTOR_PUSH(&ips, entry->key.ip);
    VECTOR_SORT(&ips, address_compare);
    VECTOR_FOR_EACH (ip, &ips)
        pointers_follow(&typer->pointers, *ip);
    // Twice, since a later instruction may show that a type comes in arrays.
    for (int round = 0; round < 2; round++)
        VECTOR_FOR_EACH (ip, &ips)
            *place_cache_slot(&typer->places, *ip) = pointers_place_of(&typer->pointers, *ip);
}

void typer_deinit(struct typer *typer) {
    pointers_deinit(&typer->pointers);
    place_cache_deinit(&typer->places);
}

struct typed_place typer_place(struct typer *typer, const struct traced_access *access) {
    if (access->is_static)
        return value_place(&typer->pointers.types,
                           pointers_to_static(&typer->pointers, access->address), access->size);
    const struct typed_place *place =
        access->is_own ? place_cache_find(&typer->places, access->ip) : NULL;
    return place ? *place : (struct typed_place){0};
}

struct name typer_field(struct typer *typer, struct typed_place place, uint64_t size) {
    SCOPED(buffer_deinit) struct buffer path = {0};
    if (place.type)
        type_put_path(&typer->pointers.types, place, size, &path);
    return names_intern_text(&typer->profile->names, text_skip(buffer_text(&path), 1));
}

static bool is_library_header(const char *file) {
    return file && (strstr(file, "/include/c++/") || strstr(file, "/lib/clang/") ||
                    text_starts_with(text_from(file), "/usr/include/") ||
                    text_starts_with(text_from(file), "/rustc/"));
}

struct source_frame accessing_frame(struct binary *binary, uint64_t ip, bool skips_library) {
    struct inline_stack stack =
        ip == ADDRESS_EXTERNAL ? (struct inline_stack){0} : binary_inline_stack(binary, ip);
    while (skips_library && stack.depth > 1 &&
           is_library_header(stack.frames[stack.depth - 1].file))
        stack.depth--;
    return stack.depth ? stack.frames[stack.depth - 1]
                       : (struct source_frame){.function = "", .file = ""};
}

bool next_process(const struct traces *traces, struct process_traces *process) {
    size_t first = process->items ? process->items + process->count - traces->samples.items : 0;
    if (first == traces->samples.count)
        return false;
    const struct trace *lead = &traces->samples.items[first];
    *process = (struct process_traces){
        lead, VECTOR_BISECT(trace, &traces->samples, trace->process <= lead->process) - first};
    return true;
}
