// .pseudo_probe_desc lists functions as (GUID, checksum, name). .pseudo_probe holds a tree for each
// piece of code: a function's GUID, its probes, and then the trees of the calls inlined into it.
//
// A probe's address is usually a distance from the one before, which for the first of a tree is the
// symbol of its function, or of the piece that a sentinel names. Clang up to 15 gave that first
// address outright, and let distances run on from one tree to the next.
#include "binary/probes.h"

#include "binary/internal.h"
#include "binary/symbols.h"
#include "support/containers/map.h"
#include "support/guid.h"
#include "support/io/cursor.h"

enum {
    KIND_MASK = 0x0f,
    IS_SENTINEL = 0x20,
    HAS_DISCRIMINATOR = 0x40,
    IS_RELATIVE = 0x80,
    LEAST_PROBE_SIZE = 3,
    MOST_DEPTH = 1000,
};

struct description {
    uint64_t checksum;
    struct text name;
    const char *string; // once asked for
};

DEFINE_MAP(descriptions, uint64_t, struct description, hash_u64, u64_equal);

struct probe_reader {
    struct probes *probes;
    struct cursor c;
    struct descriptions descriptions; // by GUID
    struct u64_map wanted;            // GUIDs of functions
    struct u64_map starts;            // by the GUID of a symbol
    uint64_t address;
    bool has_absolute_addresses;
};

static bool file_has_probes(const struct elf_file *file) {
    return elf_file_section(file, ".pseudo_probe") && elf_file_section(file, ".pseudo_probe_desc");
}

static const struct elf_file *probe_file(struct binary *binary) {
    if (binary->ignore_probes)
        return NULL;
    if (file_has_probes(binary->file))
        return binary->file;
    const struct elf_file *debug = binary_debug_file(binary);
    return file_has_probes(debug) ? debug : NULL;
}

bool binary_has_probes(struct binary *binary) {
    return probe_file(binary);
}

static void want_function(struct probe_reader *reader, struct binary *binary,
                          const struct function *function) {
    u64_map_slot(&reader->wanted, guid_of(text_from(function->name)));
    VECTOR_FOR_EACH (piece, &function->pieces) {
        struct symbols symbols = binary_symbols_within(binary, piece->start, piece->start + 1);
        VECTOR_FOR_EACH (symbol, &symbols) {
            *u64_map_slot(&reader->starts, guid_of(text_from(symbol->name))) = piece->start;
            if (function->is_misnamed)
                u64_map_slot(&reader->wanted, guid_of(function_name_of_symbol(symbol->name)));
        }
    }
}

static bool read_descriptions(struct probe_reader *reader, struct text section) {
    struct cursor c = cursor_over(section.data, section.size);
    while (cursor_left(&c)) {
        uint64_t guid = cursor_u64(&c), checksum = cursor_u64(&c);
        struct cursor name = cursor_slice(&c, cursor_uleb(&c));
        struct description *description = descriptions_slot(&reader->descriptions, guid);
        if (!description->name.size)
            *description =
                (struct description){checksum, {(const char *)name.data, name.size}, NULL};
    }
    return !c.overrun;
}

static struct probe_scope *scope_new(struct probe_reader *reader, uint64_t guid,
                                     const struct probe_scope *caller, uint32_t call) {
    struct description *description = descriptions_find(&reader->descriptions, guid);
    if (!description || !description->name.size)
        return NULL;
    struct arena *arena = &reader->probes->arena;
    if (!description->string)
        description->string = arena_copy(arena, description->name.data, description->name.size);
    struct probe_scope *scope = ARENA_NEW(arena, struct probe_scope);
    *scope = (struct probe_scope){.function = description->string,
                                  .checksum = description->checksum,
                                  .caller = caller,
                                  .call = call};
    VECTOR_PUSH(&reader->probes->scopes, scope);
    return scope;
}

static void start_at_symbol(struct probe_reader *reader, uint64_t guid) {
    const uint64_t *start = u64_map_find(&reader->starts, guid);
    if (start)
        reader->address = *start;
}

// False for a sentinel, which only moves the address.
static bool read_probe(struct probe_reader *reader, struct probe *probe) {
    struct cursor *c = &reader->c;
    probe->id = cursor_uleb(c);
    uint8_t flags = cursor_u8(c);
    if (flags & IS_RELATIVE) {
        reader->address += cursor_sleb(c);
    } else {
        reader->address = cursor_u64(c);
        if (flags & IS_SENTINEL)
            start_at_symbol(reader, reader->address);
        else
            reader->has_absolute_addresses = true;
    }
    probe->address = reader->address;
    probe->kind = flags & KIND_MASK;
    probe->discriminator = flags & HAS_DISCRIMINATOR ? cursor_uleb(c) : 0;
    return !(flags & IS_SENTINEL);
}

static void read_probes(struct probe_reader *reader, struct probe_scope *scope, uint64_t count) {
    struct probe *probes = scope ? ARENA_ARRAY(&reader->probes->arena, struct probe, count) : NULL;
    for (uint64_t i = 0; i < count; i++) {
        struct probe probe = {.scope = scope};
        if (read_probe(reader, &probe) && scope)
            probes[scope->probe_count++] = probe;
    }
    if (scope)
        scope->probes = probes;
}

// A tree that is not wanted is still read, with no scope, to find where the next one starts.
static void read_tree(struct probe_reader *reader, const struct probe_scope *caller,
                      unsigned depth) {
    struct cursor *c = &reader->c;
    uint32_t call = depth ? cursor_uleb(c) : 0;
    uint64_t guid = cursor_u64(c), probe_count = cursor_uleb(c), inlinee_count = cursor_uleb(c);
    c->overrun |= depth == MOST_DEPTH;
    if (!cursor_expect(c, probe_count, LEAST_PROBE_SIZE))
        return;
    struct probe_scope *scope = NULL;
    if (depth ? caller != NULL : !reader->wanted.count || u64_map_find(&reader->wanted, guid))
        scope = scope_new(reader, guid, caller, call);
    if (scope && !depth && !reader->has_absolute_addresses)
        start_at_symbol(reader, guid);
    read_probes(reader, scope, probe_count);
    for (uint64_t i = 0; i < inlinee_count && !c->overrun; i++)
        read_tree(reader, scope, depth + 1);
}

struct ranked_probe {
    const struct probe *probe;
    size_t rank; // in the section
};

static int probe_compare(const void *left, const void *right) {
    const struct ranked_probe *a = left, *b = right;
    return a->probe->address != b->probe->address ? COMPARE(a->probe->address, b->probe->address)
                                                  : COMPARE(a->rank, b->rank);
}

static void index_probes(struct probes *probes, struct binary *binary) {
    SCOPED(vector_deinit) VECTOR(struct ranked_probe) all = {0};
    VECTOR_FOR_EACH (scope, &probes->scopes)
        for (size_t i = 0; i < (*scope)->probe_count; i++)
            if (binary_instruction_at(binary, (*scope)->probes[i].address))
                VECTOR_PUSH(&all, (struct ranked_probe){&(*scope)->probes[i], all.count});
    VECTOR_SORT(&all, probe_compare);
    VECTOR_FOR_EACH (ranked, &all) {
        VECTOR_PUSH(&probes->by_address, ranked->probe);
        VECTOR_PUSH(&probes->addresses, ranked->probe->address);
    }
}

static void probe_reader_deinit(struct probe_reader *reader) {
    descriptions_deinit(&reader->descriptions);
    u64_map_deinit(&reader->wanted);
    u64_map_deinit(&reader->starts);
}

struct error *probes_read(struct probes *probes, struct binary *binary,
                          const struct function_list *functions) {
    const struct elf_file *file = probe_file(binary);
    if (!file)
        return NULL;
    struct text trees = elf_file_contents(file, ".pseudo_probe");
    SCOPED(probe_reader_deinit) struct probe_reader reader = {
        .probes = probes, .c = cursor_over(trees.data, trees.size)};
    VECTOR_FOR_EACH (function, functions)
        want_function(&reader, binary, *function);
    bool is_described = read_descriptions(&reader, elf_file_contents(file, ".pseudo_probe_desc"));
    while (is_described && cursor_left(&reader.c))
        read_tree(&reader, NULL, 0);
    if (!is_described || reader.c.overrun)
        return error_hint(error_new("%s: section %s is damaged", file->path,
                                    is_described ? ".pseudo_probe" : ".pseudo_probe_desc"),
                          "link the program again, or remove the section with objcopy -R to use "
                          "its line tables");
    index_probes(probes, binary);
    return NULL;
}

void probes_deinit(struct probes *probes) {
    vector_deinit(&probes->scopes);
    vector_deinit(&probes->by_address);
    vector_deinit(&probes->addresses);
    arena_deinit(&probes->arena);
}

struct probe_list probes_within(const struct probes *probes, uint64_t first, uint64_t last) {
    const struct probe_list *all = &probes->by_address;
    size_t start = VECTOR_BISECT(address, &probes->addresses, *address < first), end = start;
    while (end < all->count && probes->addresses.items[end] <= last)
        end++;
    return start < end ? (struct probe_list){.items = all->items + start, .count = end - start}
                       : (struct probe_list){0};
}

const struct probe *probes_call_at(const struct probes *probes, uint64_t address) {
    struct probe_list here = probes_within(probes, address, address);
    VECTOR_FOR_EACH (probe, &here)
        if ((*probe)->kind == PROBE_CALL || (*probe)->kind == PROBE_INDIRECT_CALL)
            return *probe;
    return NULL;
}
