#include "binary/objects.h"

#include "binary/internal.h"
#include "binary/symbols.h"

// Bounds for a string that only its bytes give away. Shorter runs turn up in tables of numbers.
enum { SHORTEST_GUESSED_STRING = 4, LONGEST_GUESSED_STRING = 4096 };

static void find_relro(struct data_objects *objects) {
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(objects->binary->file->elf, i, &header); i++) {
        if (header.p_type == PT_GNU_RELRO) {
            objects->relro_start = header.p_vaddr;
            objects->relro_size = header.p_memsz;
        }
    }
}

static enum region region_at(const struct data_objects *objects, uint64_t address) {
    if (address - objects->relro_start < objects->relro_size)
        return REGION_READ_ONLY;
    VECTOR_FOR_EACH (segment, &objects->binary->info.segments)
        if (address - segment->address < segment->memory_size)
            return segment->writable ? REGION_STATIC : REGION_READ_ONLY;
    return REGION_UNKNOWN;
}

// Link-time optimisation makes globals local, but a mangled name still tells its linkage.
static bool looks_static(const struct symbol *symbol) {
    struct text name = text_from(symbol->name);
    if (strstr(symbol->name, ".llvm."))
        return true;
    if (text_starts_with(name, "_ZT"))
        return strstr(symbol->name, "_GLOBAL__N_");
    return symbol->binding == STB_LOCAL && !symbol->is_hidden;
}

static const char *owning_unit(const struct data_objects *objects, const struct symbol *symbol) {
    const struct variables *variables = &objects->variables;
    const struct variable *variable = variables_find(variables, symbol->address, symbol->name);
    if (variable && !text_starts_with(text_from(symbol->name), "_ZT"))
        return variable->is_external ? NULL : variables->unit_paths.items[variable->unit];
    bool has_source = symbol->file && !text_ends_with(text_from(symbol->file), ".o");
    return has_source && looks_static(symbol) ? symbol->file : NULL;
}

// Of aliases, the one that a programmer would recognise: `environ` rather than `__environ`.
static bool is_better_alias(const struct symbol *symbol, const struct data_object *object) {
    return symbol->size != object->size ? symbol->size > object->size
                                        : strspn(symbol->name, "_") < strspn(object->symbol, "_");
}

static void add_symbol(struct data_objects *objects, const struct symbol *symbol) {
    enum region region = region_at(objects, symbol->address);
    if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC || !symbol->size ||
        !*symbol->name || text_starts_with(text_from(symbol->name), ".L") ||
        region == REGION_UNKNOWN)
        return;
    if (objects->named.count) {
        const struct data_object *last = VECTOR_LAST(&objects->named);
        if (symbol->address == last->address && is_better_alias(symbol, last))
            objects->named.count--;
        else if (symbol->address - last->address < last->size)
            return;
    }
    *VECTOR_APPEND(&objects->named) = (struct data_object){
        .address = symbol->address,
        .size = symbol->size,
        .region = region,
        .symbol = symbol->name,
        .unit = owning_unit(objects, symbol),
    };
}

static struct data_object literal_at(uint64_t address, struct text bytes) {
    return (struct data_object){
        .address = address, .size = bytes.size, .region = REGION_READ_ONLY, .literal = bytes};
}

// The linker may store one string as the tail of another. The longer one stands for both.
static void add_literal(struct data_objects *objects, const struct variable *variable) {
    struct text bytes = binary_bytes_at(objects->binary, variable->address);
    if (!variable->address || !variable->size || variable->size > bytes.size)
        return;
    const struct data_object *last =
        objects->literals.count ? VECTOR_LAST(&objects->literals) : NULL;
    if (!last || variable->address - last->address >= last->size)
        VECTOR_PUSH(&objects->literals,
                    literal_at(variable->address, (struct text){bytes.data, variable->size}));
}

void data_objects_read(struct data_objects *objects, struct binary *binary) {
    *objects = (struct data_objects){.binary = binary};
    find_relro(objects);
    variables_read(&objects->variables, binary);
    const struct symbols *symbols = binary_symbols(binary);
    VECTOR_FOR_EACH (symbol, symbols)
        add_symbol(objects, symbol);
    VECTOR_FOR_EACH (variable, &objects->variables)
        add_literal(objects, variable);
}

void data_objects_deinit(struct data_objects *objects) {
    vector_deinit(&objects->named);
    vector_deinit(&objects->literals);
    variables_deinit(&objects->variables);
}

static bool object_holds(const struct data_object *object, uint64_t address) {
    return address - object->address < object->size;
}

bool data_objects_find_named(const struct data_objects *objects, uint64_t address, size_t *index) {
    size_t after = VECTOR_BISECT(object, &objects->named, object->address <= address);
    *index = after - 1;
    return after && object_holds(&objects->named.items[*index], address);
}

static struct data_object section_at(const struct data_objects *objects, uint64_t address) {
    struct data_object rest = {.region = region_at(objects, address), .section = ""};
    VECTOR_FOR_EACH (section, &objects->binary->file->sections) {
        if (section->flags & SHF_ALLOC && !(section->flags & SHF_TLS) &&
            address - section->address < section->size) {
            rest.address = section->address;
            rest.size = section->size;
            rest.section = section->name;
        }
    }
    return rest;
}

static bool is_printable(char c) {
    return (c >= ' ' && c <= '~') || c == '\n' || c == '\t' || c == '\r';
}

// GCC describes no literal, and clang none that the optimiser made, as for printf into puts.
static bool guess_string(const struct data_objects *objects, const struct data_object *section,
                         uint64_t address, struct data_object *string) {
    struct text bytes = binary_bytes_at(objects->binary, section->address);
    size_t start = address - section->address, end = start;
    if (!text_starts_with(text_from(section->section), ".rodata") || start >= bytes.size)
        return false;
    while (start && end - start < LONGEST_GUESSED_STRING && is_printable(bytes.data[start - 1]))
        start--;
    while (end < bytes.size && end - start < LONGEST_GUESSED_STRING &&
           is_printable(bytes.data[end]))
        end++;
    if (end == bytes.size || bytes.data[end] || end - start < SHORTEST_GUESSED_STRING)
        return false;
    *string =
        literal_at(section->address + start, (struct text){bytes.data + start, end - start + 1});
    return true;
}

struct data_object data_objects_unnamed_at(const struct data_objects *objects, uint64_t address) {
    size_t after = VECTOR_BISECT(literal, &objects->literals, literal->address <= address);
    if (after && object_holds(&objects->literals.items[after - 1], address))
        return objects->literals.items[after - 1];
    struct data_object section = section_at(objects, address), string;
    return guess_string(objects, &section, address, &string) ? string : section;
}
