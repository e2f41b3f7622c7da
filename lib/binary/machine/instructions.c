// A binary's code, cut into stretches at its symbols. A stretch is decoded when first asked about,
// by a linear sweep, so data or padding in one cannot throw the next out of step.
#include "binary/internal.h"
#include "binary/machine/decode.h"
#include "binary/symbols.h"

struct stretch {
    uint64_t start, end;
    const struct symbol *symbol;
    struct once decoded;
    struct instruction_list instructions;
};

struct code_map {
    struct once cut;
    VECTOR(struct stretch) stretches; // by address
};

struct code_map *code_map_new(void) {
    return xcalloc(1, sizeof(struct code_map));
}

void code_map_free(struct code_map *map) {
    VECTOR_FOR_EACH (stretch, &map->stretches)
        vector_deinit(&stretch->instructions);
    vector_deinit(&map->stretches);
    free(map);
}

// Of aliases, a global function is the name that people know.
static int symbol_rank(const struct symbol *symbol) {
    return 2 * (symbol->type == STT_FUNC) + (symbol->binding == STB_GLOBAL);
}

static void cut_section(struct binary *binary, const struct section *section) {
    uint64_t end = section->address + section->size;
    struct symbols symbols = binary_symbols_within(binary, section->address, end);
    struct stretch *last = NULL;
    VECTOR_FOR_EACH (symbol, &symbols) {
        if (!symbol->in_code)
            continue;
        if (last && last->start == symbol->address) {
            if (symbol_rank(symbol) > symbol_rank(last->symbol))
                last->symbol = symbol;
            continue;
        }
        if (last)
            last->end = symbol->address;
        last = VECTOR_APPEND(&binary->code->stretches);
        *last = (struct stretch){.start = symbol->address, .end = end, .symbol = symbol};
    }
}

static int stretch_compare(const void *left, const void *right) {
    const struct stretch *a = left, *b = right;
    return COMPARE(a->start, b->start);
}

// mold gives symbols to the stubs of the PLT.
static bool holds_functions(const struct section *section) {
    return section->flags & SHF_EXECINSTR && strcmp(section->name, ".plt") != 0;
}

static const struct code_map *binary_code_map(struct binary *binary) {
    struct code_map *map = binary->code;
    if (once_begin(&map->cut)) {
        VECTOR_FOR_EACH (section, &binary->file->sections)
            if (holds_functions(section))
                cut_section(binary, section);
        VECTOR_SORT(&map->stretches, stretch_compare);
        once_end(&map->cut);
    }
    return map;
}

// The first stretch that ends after `address`, or null.
static struct stretch *stretch_from(struct binary *binary, uint64_t address) {
    const struct code_map *map = binary_code_map(binary);
    size_t i = VECTOR_BISECT(stretch, &map->stretches, stretch->end <= address);
    return i < map->stretches.count ? &map->stretches.items[i] : NULL;
}

static struct stretch *stretch_at(struct binary *binary, uint64_t address) {
    struct stretch *stretch = stretch_from(binary, address);
    return stretch && stretch->start <= address ? stretch : NULL;
}

static struct instructions stretch_instructions(struct binary *binary, struct stretch *stretch) {
    if (!stretch)
        return (struct instructions){0};
    if (once_begin(&stretch->decoded)) {
        decode_instructions(binary->info.machine, binary_bytes_at(binary, stretch->start),
                            stretch->start, stretch->end, &stretch->instructions);
        once_end(&stretch->decoded);
    }
    return (struct instructions){stretch->instructions.items, stretch->instructions.count};
}

struct instructions binary_instructions_around(struct binary *binary, uint64_t address) {
    return stretch_instructions(binary, stretch_at(binary, address));
}

const struct instruction *binary_instruction_at(struct binary *binary, uint64_t address) {
    struct instructions around = binary_instructions_around(binary, address);
    size_t i = VECTOR_BISECT(instruction, &around, instruction->address < address);
    return i < around.count && around.items[i].address == address ? &around.items[i] : NULL;
}

struct instructions binary_instructions_from(struct binary *binary, uint64_t address) {
    for (struct stretch *stretch; (stretch = stretch_from(binary, address));
         address = stretch->end) {
        struct instructions all = stretch_instructions(binary, stretch);
        size_t i = VECTOR_BISECT(instruction, &all, instruction->address < address);
        if (i < all.count)
            return (struct instructions){all.items + i, all.count - i};
    }
    return (struct instructions){0};
}

const struct instruction *binary_instruction_before(struct binary *binary, uint64_t address) {
    const struct code_map *map = binary_code_map(binary);
    for (size_t i = VECTOR_BISECT(stretch, &map->stretches, stretch->start < address); i-- > 0;) {
        struct instructions all = stretch_instructions(binary, &map->stretches.items[i]);
        size_t before = VECTOR_BISECT(instruction, &all, instruction->address < address);
        if (before)
            return &all.items[before - 1];
    }
    return NULL;
}

const struct instruction *binary_call_before(struct binary *binary, uint64_t address) {
    const struct instruction *before = binary_instruction_before(binary, address);
    return before && instruction_is_call(before) ? before : NULL;
}

static bool is_barrier(const struct instruction *instruction) {
    return instruction_is_call(instruction) || instruction->flow == FLOW_JUMP ||
           instruction->flow == FLOW_RETURN;
}

bool binary_runs_straight(struct binary *binary, uint64_t first, uint64_t last) {
    struct instructions run = binary_instructions_from(binary, first);
    if (!run.count || run.items->address != first)
        return false;
    for (; run.count; run = binary_instructions_from(binary, VECTOR_LAST(&run)->address + 1)) {
        VECTOR_FOR_EACH (instruction, &run)
            if (instruction->address >= last || is_barrier(instruction))
                return instruction->address == last;
    }
    return false;
}

const char *binary_function_name_at(struct binary *binary, uint64_t address) {
    const struct stretch *stretch = stretch_at(binary, address);
    return stretch ? stretch->symbol->name : NULL;
}
