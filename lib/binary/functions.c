// Gathers the pieces of a function from all units without reading them all. A piece has a symbol
// that starts with its function's name, so the symbol table says which units to ask. Where DWARF
// has other names than the symbols, as C++ does under -gline-tables-only, the pieces are those of the
// units that were asked about.
#include "binary/functions.h"

#include "binary/dwarf/units.h"
#include "binary/internal.h"
#include "binary/probes.h"
#include "binary/symbols.h"
#include "support/containers/names.h"

DEFINE_MAP(function_index, struct text, struct function *, text_hash, text_equal);
DEFINE_MAP(range_index, struct text, struct function_ranges, text_hash, text_equal);

struct stem {
    uint64_t hash;
    const struct symbol *symbol;
};

struct function_table {
    struct once started;
    VECTOR(struct stem) stems;                   // of the symbols in code, by hash
    VECTOR(struct function_range) symbol_pieces; // by address; empty unless symbols make functions

    pthread_mutex_t lock; // for the rest
    struct function_index by_name;
    struct range_index all_ranges; // by name, of the units in `listed`
    struct u64_map listed;         // by their numbers plus 1; 0 stands for all
    struct arena arena;
};

struct function_table *function_table_new(void) {
    return xcalloc(1, sizeof(struct function_table));
}

void function_table_free(struct function_table *table) {
    MAP_FOR_EACH (entry, &table->by_name)
        vector_deinit(&entry->value->pieces);
    MAP_FOR_EACH (entry, &table->all_ranges)
        vector_deinit(&entry->value);
    function_index_deinit(&table->by_name);
    range_index_deinit(&table->all_ranges);
    u64_map_deinit(&table->listed);
    vector_deinit(&table->stems);
    vector_deinit(&table->symbol_pieces);
    arena_deinit(&table->arena);
    free(table);
}

// A suffix that ends in a dot takes the number after it along.
static struct text without_suffix(struct text name, const char *suffix) {
    const char *dot = memrchr(name.data, '.', name.size);
    if (!dot)
        return name;
    struct text before = {name.data, dot - name.data};
    if (text_ends_with((struct text){name.data, before.size + 1}, suffix))
        return (struct text){name.data, before.size + 1 - strlen(suffix)};
    return text_starts_with(text_skip(name, before.size), suffix) ? before : name;
}

struct text function_canonical_name(const char *name) {
    return without_suffix(without_suffix(text_from(name), ".llvm."), ".part.");
}

struct text function_name_of_symbol(const char *symbol) {
    static const char *const suffixes[] = {".cleanup",    ".destroy",  ".resume", ".cold",
                                           ".warm",       ".llvm.",    ".part.",  ".isra.",
                                           ".constprop.", ".lto_priv."};
    struct text name = text_from(symbol);
    for (size_t i = 0; i < ARRAY_COUNT(suffixes); i++)
        name = without_suffix(name, suffixes[i]);
    return name;
}

static uint64_t stem_hash(const char *name) {
    return hash_bytes(name, strcspn(name, "."));
}

static int stem_compare(const void *left, const void *right) {
    const struct stem *a = left, *b = right;
    return a->hash != b->hash ? COMPARE(a->hash, b->hash) : COMPARE(a->symbol, b->symbol);
}

static bool is_sized_function(const struct symbol *symbol) {
    return symbol->type == STT_FUNC && symbol->size;
}

// LLVM names a function after the first of its aliases in the file.
static const struct symbol *first_alias(const struct symbols *all, const struct symbol *symbol) {
    const struct symbol *first = symbol;
    for (; symbol <= VECTOR_LAST(all) && symbol->address == first->address; symbol++)
        if (is_sized_function(symbol) && symbol->rank < first->rank)
            first = symbol;
    return first;
}

static void add_symbol_piece(struct function_table *table, const struct symbols *all,
                             const struct symbol *symbol) {
    if (table->symbol_pieces.count && symbol->address < VECTOR_LAST(&table->symbol_pieces)->end)
        return;
    symbol = first_alias(all, symbol);
    struct text name = function_name_of_symbol(symbol->name);
    VECTOR_PUSH(&table->symbol_pieces,
                (struct function_range){symbol->address, symbol->address + symbol->size,
                                        arena_copy(&table->arena, name.data, name.size)});
}

static struct function_table *binary_functions(struct binary *binary) {
    struct function_table *table = binary->functions;
    if (once_begin(&table->started)) {
        bool use_symbols = binary_has_probes(binary) && !binary->dwarf_functions_only;
        const struct symbols *symbols = binary_symbols(binary);
        VECTOR_FOR_EACH (symbol, symbols) {
            if (symbol->in_code)
                VECTOR_PUSH(&table->stems, (struct stem){stem_hash(symbol->name), symbol});
            if (use_symbols && is_sized_function(symbol))
                add_symbol_piece(table, symbols, symbol);
        }
        VECTOR_SORT(&table->stems, stem_compare);
        once_end(&table->started);
    }
    return table;
}

static const struct function_range *symbol_piece_at(struct binary *binary, uint64_t address) {
    const struct function_table *table = binary_functions(binary);
    size_t i = VECTOR_BISECT(piece, &table->symbol_pieces, piece->end <= address);
    if (i == table->symbol_pieces.count)
        return NULL;
    const struct function_range *piece = &table->symbol_pieces.items[i];
    return piece->start <= address && !binary_function_range_at(binary, piece->start) ? piece
                                                                                      : NULL;
}

struct function_range binary_piece_at(struct binary *binary, uint64_t address) {
    const struct function_range *piece = binary_function_range_at(binary, address);
    piece = piece ? piece : symbol_piece_at(binary, address);
    return piece ? *piece : (struct function_range){0};
}

static bool has_piece(const struct function *function, uint64_t start) {
    VECTOR_FOR_EACH (piece, &function->pieces)
        if (piece->start == start)
            return true;
    return false;
}

static bool add_piece(struct function *function, const struct function_range *piece) {
    if (!piece || strcmp(piece->name, function->name) != 0 || has_piece(function, piece->start))
        return false;
    VECTOR_PUSH(&function->pieces, *piece);
    return true;
}

void binary_likely_pieces(struct binary *binary, const char *name, struct addresses *starts) {
    const struct function_table *table = binary_functions(binary);
    uint64_t hash = stem_hash(name);
    for (size_t i = VECTOR_BISECT(stem, &table->stems, stem->hash < hash);
         i < table->stems.count && table->stems.items[i].hash == hash; i++)
        VECTOR_PUSH(starts, table->stems.items[i].symbol->address);
}

static void gather_by_symbols(struct binary *binary, struct function *function) {
    SCOPED(vector_deinit) struct addresses starts = {0};
    binary_likely_pieces(binary, function->name, &starts);
    VECTOR_FOR_EACH (start, &starts) {
        add_piece(function, binary_function_range_at(binary, *start));
        function->is_from_symbols |= add_piece(function, symbol_piece_at(binary, *start));
    }
}

static void list_ranges(struct binary *binary, uint64_t address) {
    struct function_table *table = binary->functions;
    bool lists_all = binary->quirks.join_all_namesakes;
    if ((*u64_map_slot(&table->listed,
                       lists_all ? 0 : binary_unit_number_at(binary, address) + 1))++)
        return;
    SCOPED(vector_deinit) struct function_ranges ranges = {0};
    if (lists_all)
        binary_all_function_ranges(binary, binary->threads, &ranges);
    else
        unit_append_ranges(binary_unit_at(binary, address), &ranges);
    VECTOR_FOR_EACH (range, &ranges) {
        struct function_ranges *named =
            range_index_slot(&table->all_ranges, text_from((*range)->name));
        VECTOR_PUSH(named, *range);
    }
}

static void gather_by_dwarf(struct binary *binary, struct function *function, uint64_t address) {
    struct function_table *table = binary->functions;
    list_ranges(binary, address);
    const struct function_ranges *named =
        range_index_find(&table->all_ranges, text_from(function->name));
    function->pieces.count = 0;
    for (size_t i = 0; named && i < named->count; i++)
        if (binary->quirks.keep_folded_functions || !has_piece(function, named->items[i]->start))
            VECTOR_PUSH(&function->pieces, *named->items[i]);
    gather_by_symbols(binary, function);
}

static bool is_misnamed(struct binary *binary, const struct function *function) {
    VECTOR_FOR_EACH (piece, &function->pieces) {
        struct symbols symbols = binary_symbols_within(binary, piece->start, piece->end);
        VECTOR_FOR_EACH (symbol, &symbols)
            if (is_sized_function(symbol) &&
                !text_is(function_name_of_symbol(symbol->name), function->name))
                return true;
    }
    return false;
}

static struct function *function_new(struct binary *binary, struct function_range piece) {
    struct function_table *table = binary->functions;
    struct function *function = ARENA_NEW(&table->arena, struct function);
    function->name = piece.name;
    gather_by_symbols(binary, function);
    if (!has_piece(function, piece.start) ||
        (binary->quirks.keep_folded_functions && binary_units_overlap(binary)))
        gather_by_dwarf(binary, function, piece.start);
    function->is_misnamed = table->symbol_pieces.count && is_misnamed(binary, function);
    return function;
}

const struct function *binary_function_at(struct binary *binary, uint64_t address) {
    struct function_table *table = binary_functions(binary);
    struct function_range piece = binary_piece_at(binary, address);
    if (!piece.name)
        return NULL;
    pthread_mutex_lock(&table->lock);
    struct function **slot = function_index_slot(&table->by_name, text_from(piece.name));
    if (!*slot)
        *slot = function_new(binary, piece);
    else if (!has_piece(*slot, piece.start))
        gather_by_dwarf(binary, *slot, piece.start);
    const struct function *function = *slot;
    pthread_mutex_unlock(&table->lock);
    return function;
}

static bool is_clone(const char *symbol) {
    static const char *const marks[] = {".isra.", ".constprop.", ".lto_priv.", ".specialized."};
    for (size_t i = 0; i < ARRAY_COUNT(marks); i++)
        if (strstr(symbol, marks[i]))
            return !strstr(symbol, ".cold");
    return false;
}

const struct function *binary_function_entered_at(struct binary *binary, uint64_t address) {
    struct function_range piece = binary_piece_at(binary, address);
    if (!piece.name || piece.start != address)
        return NULL;
    const struct function *function = binary_function_at(binary, address);
    bool any_name_will_do =
        function->pieces.count == 1 || function->is_misnamed || function->is_from_symbols;
    struct symbols symbols = binary_symbols_within(binary, piece.start, piece.end);
    VECTOR_FOR_EACH (symbol, &symbols)
        if (any_name_will_do || text_is(function_canonical_name(symbol->name), function->name) ||
            (is_clone(symbol->name) && !binary->quirks.miss_calls_to_clones))
            return function;
    return NULL;
}

static int range_compare(const void *left, const void *right) {
    const struct function_range *const *a = left, *const *b = right;
    return COMPARE((*a)->start, (*b)->start);
}

void binary_all_functions(struct binary *binary, unsigned threads,
                          struct function_list *functions) {
    SCOPED(vector_deinit) struct function_ranges ranges = {0};
    binary_all_function_ranges(binary, threads, &ranges);
    const struct function_table *table = binary_functions(binary);
    VECTOR_FOR_EACH (piece, &table->symbol_pieces)
        VECTOR_PUSH(&ranges, piece);
    VECTOR_SORT(&ranges, range_compare);
    SCOPED(u64_map_deinit) struct u64_map seen = {0};
    VECTOR_FOR_EACH (range, &ranges) {
        const struct function *function = binary_function_at(binary, (*range)->start);
        if (function && !(*u64_map_slot(&seen, (uintptr_t)function))++)
            VECTOR_PUSH(functions, function);
    }
}
