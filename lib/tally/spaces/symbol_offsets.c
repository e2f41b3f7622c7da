#include "tally/spaces/symbol_offsets.h"

#include "support/machine.h"
#include "support/text/demangle.h"
#include "tally/spaces/image.h"

// Versions of perf differ in how much of a signature they print around the name.
static bool is_printed_as(const char *name, struct text printed) {
    SCOPED(freep) char *readable = demangle_briefly(name);
    return text_is(printed, name) ||
           (strcmp(readable, name) != 0 && text_take_through(&printed, readable));
}

// Loading keeps a function's offset within its page. That tells overloads apart, and most rebuilds.
static bool find_bias(struct binary *binary, struct text symbol, uint64_t loaded_at,
                      uint64_t *bias) {
    size_t matches = 0;
    VECTOR_FOR_EACH (segment, &binary_info(binary)->segments) {
        uint64_t start = (loaded_at - segment->address) % SMALL_PAGE;
        for (; segment->executable && start < segment->file_size; start += SMALL_PAGE) {
            uint64_t address = segment->address + start;
            const char *name = binary_function_name_at(binary, address);
            if (name && name != binary_function_name_at(binary, address - 1) &&
                is_printed_as(name, symbol)) {
                *bias = loaded_at - address;
                matches++;
            }
        }
    }
    return matches == 1;
}

static const struct space *make_space(struct symbol_offsets *symbol_offsets,
                                      struct processes *processes, const struct sample *sample) {
    const struct symbol_offset *symbol_offset = &sample->symbol_offset;
    struct change named = {.name = recording_intern(processes->recording, symbol_offset->file)};
    const struct module *module = catalog_module(processes->catalog, processes->recording, &named);
    uint64_t page = align_down(sample->ip, SMALL_PAGE), bias = 0;
    struct span mapping = {page, page + SMALL_PAGE, module, 0};
    struct space space = {.mappings = span_tree_put(&symbol_offsets->arena, NULL, mapping)};
    if (module->candidate) {
        if (!find_bias(module->candidate->target.binary, symbol_offset->symbol,
                       sample->ip - symbol_offset->offset, &bias))
            return NULL;
        space_add_image(&space, &symbol_offsets->arena, module, bias);
        space.number = bias; // address randomisation makes it one process's
    }
    return arena_copy(&symbol_offsets->arena, &space, sizeof(space));
}

const struct space *symbol_offsets_space(struct symbol_offsets *symbol_offsets,
                                         struct processes *processes, const struct sample *sample) {
    const struct symbol_offset *symbol_offset = &sample->symbol_offset;
    uint64_t key = hash_combine(
        hash_combine(text_hash(symbol_offset->file), sample->ip / SMALL_PAGE),
        hash_combine(text_hash(symbol_offset->symbol), sample->ip - symbol_offset->offset));
    const struct space *const *known = symbol_offset_spaces_find(&symbol_offsets->spaces, key);
    if (known)
        return *known;
    return *symbol_offset_spaces_slot(&symbol_offsets->spaces, key) =
               make_space(symbol_offsets, processes, sample);
}

void symbol_offsets_deinit(struct symbol_offsets *symbol_offsets) {
    symbol_offset_spaces_deinit(&symbol_offsets->spaces);
    arena_deinit(&symbol_offsets->arena);
}
