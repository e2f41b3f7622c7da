#include "binary/dwarf/units.h"

#include "binary/dwarf/split_dwarf.h"
#include "binary/internal.h"
#include "binary/probes.h"
#include "binary/symbols.h"
#include "support/io/file.h"
#include "support/workers.h"

struct unit_range {
    uint64_t start, end;
    size_t unit;
};

struct unit_table {
    struct once read;
    VECTOR(struct unit) units;
    VECTOR(struct unit_range) ranges; // by address, and disjoint
    bool has_overlaps;
    struct unit discarded; // the first that claims DISCARDED_ADDRESS; its offset is 0 if none does
};

struct unit_table *unit_table_new(void) {
    return xcalloc(1, sizeof(struct unit_table));
}

static void unit_deinit(struct unit *unit) {
    VECTOR_FOR_EACH (function, &unit->functions)
        vector_deinit(&function->places);
    vector_deinit(&unit->functions);
    abbreviations_deinit(&unit->abbreviations);
    line_table_deinit(&unit->lines);
    origin_cache_deinit(&unit->origins);
    stack_cache_deinit(&unit->stacks);
    arena_deinit(&unit->arena);
}

void unit_table_free(struct unit_table *table) {
    VECTOR_FOR_EACH (unit, &table->units)
        unit_deinit(unit);
    unit_deinit(&table->discarded);
    vector_deinit(&table->units);
    vector_deinit(&table->ranges);
    free(table);
}

// A linker leaves the entries of code that it discards at or near address 0.
static bool is_linked(const struct binary *binary, uint64_t start, uint64_t end) {
    return start < end && start >= max_u64(binary->info.code_base, 1);
}

static int unit_range_compare(const void *left, const void *right) {
    const struct unit_range *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->unit, b->unit);
}

// GNU ld points every copy of an inline function at the one that it kept. The first unit has it.
static void remove_overlaps(struct unit_table *table) {
    VECTOR_SORT(&table->ranges, unit_range_compare);
    size_t kept = 0;
    uint64_t covered = 0;
    VECTOR_FOR_EACH (range, &table->ranges) {
        table->has_overlaps |= range->start < covered;
        if (range->end <= covered)
            continue;
        range->start = max_u64(range->start, covered);
        covered = range->end;
        table->ranges.items[kept++] = *range;
    }
    table->ranges.count = kept;
}

static void claim_discarded(struct unit_table *table, uint64_t start, uint64_t end,
                            Dwarf_Off unit) {
    Dwarf_Off *first = &table->discarded.offset;
    if (start <= DISCARDED_ADDRESS && DISCARDED_ADDRESS < end && (!*first || unit < *first))
        *first = unit;
}

// .debug_aranges moves discarded code to address 0 even where a unit's own list leaves it out.
static void claim_discarded_by_index(struct unit_table *table, struct dwarf_unit *any) {
    Dwarf_Aranges *index;
    size_t count;
    if (dwarf_getaranges(dwarf_cu_getdwarf(any->die.cu), &index, &count) != 0)
        return;
    Dwarf_Addr start = 0;
    for (size_t i = 0; i < count && start <= DISCARDED_ADDRESS; i++) {
        Dwarf_Word size;
        Dwarf_Off unit;
        if (dwarf_getarangeinfo(dwarf_onearange(index, i), &start, &size, &unit) == 0)
            claim_discarded(table, start, start + size, unit);
    }
}

// Reads each unit's own ranges, since clang writes no .debug_aranges.
static void read_units(struct binary *binary, struct unit_table *table) {
    SCOPED(dwarf_reader_releasep) struct dwarf_reader *reader = binary_dwarf_reader(binary);
    for (struct dwarf_unit unit = {0}; dwarf_reader_next_unit(reader, &unit);) {
        size_t before = table->ranges.count;
        if (!before && binary->quirks.keep_discarded_code)
            claim_discarded_by_index(table, &unit);
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit.die, at, &base, &start, &end)) > 0;) {
            if (is_linked(binary, start, end))
                VECTOR_PUSH(&table->ranges, (struct unit_range){start, end, table->units.count});
            else
                claim_discarded(table, start, end, dwarf_dieoffset(&unit.die));
        }
        // With -fsplit-dwarf-inlining a skeleton repeats functions, and LLVM counts them twice.
        table->has_overlaps |= *split_file_name(&unit.die) && dwarf_haschildren(&unit.die);
        if (table->ranges.count > before)
            VECTOR_APPEND(&table->units)->offset = dwarf_dieoffset(&unit.die);
    }
    remove_overlaps(table);
}

static struct unit_table *binary_units(struct binary *binary) {
    struct unit_table *table = binary->units;
    if (once_begin(&table->read)) {
        read_units(binary, table);
        once_end(&table->read);
    }
    return table;
}

bool binary_units_overlap(struct binary *binary) {
    return binary_units(binary)->has_overlaps;
}

struct unit *binary_discarded_unit(struct binary *binary) {
    struct unit *unit = &binary_units(binary)->discarded;
    return unit->offset ? unit : NULL;
}

size_t binary_unit_number_at(struct binary *binary, uint64_t address) {
    const struct unit_table *table = binary_units(binary);
    size_t i = VECTOR_BISECT(range, &table->ranges, range->end <= address);
    if (i == table->ranges.count || table->ranges.items[i].start > address)
        return 0;
    return table->ranges.items[i].unit + 1;
}

bool binary_lacks_line_tables_at(struct binary *binary, uint64_t address) {
    return !binary->addresses_only && !binary_unit_number_at(binary, address) &&
           !binary_has_probes(binary) && binary_function_name_at(binary, address);
}

// LLVM loads a profile before it splits a coroutine, so the parts' samples belong to the whole.
const char *unit_function_name(struct unit *unit, Dwarf_Die *die) {
    static const char *const parts[] = {".resume", ".destroy", ".cleanup", ".noalloc"};
    const char *name = die_linkage_name(die), *dot = name ? strrchr(name, '.') : NULL;
    for (size_t i = 0; dot && unit->joins_coroutines && i < ARRAY_COUNT(parts); i++)
        if (strcmp(dot, parts[i]) == 0)
            return arena_copy(&unit->arena, name, dot - name);
    return name;
}

static void add_function(const struct binary *binary, struct unit *unit, Dwarf_Die *die) {
    const char *name = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (!is_linked(binary, start, end) || !(name || (name = unit_function_name(unit, die))))
            continue;
        struct unit_function function = {
            .range = {start, end, name}, .die = *die, .order = unit->functions.count};
        VECTOR_PUSH(&unit->functions, function);
    }
}

static void find_functions(const struct binary *binary, struct unit *unit, Dwarf_Die *root,
                           bool everywhere) {
    struct entry_walk walk = entry_walk_below(root, &unit->abbreviations);
    while (entry_walk_next(&walk)) {
        if (walk.tag == DW_TAG_subprogram && walk.has_code)
            add_function(binary, unit, &walk.die);
        walk.enters = everywhere || walk.tag == DW_TAG_namespace;
    }
}

static int function_compare(const void *left, const void *right) {
    const struct unit_function *a = left, *b = right;
    return a->range.start != b->range.start ? COMPARE(a->range.start, b->range.start)
                                            : COMPARE(a->order, b->order);
}

static void list_functions(const struct binary *binary, struct unit *unit, Dwarf_Die *root,
                           bool everywhere) {
    unit->functions.count = 0;
    if (binary->quirks.keep_skeleton_copies && root->addr != unit->die.addr)
        find_functions(binary, unit, &unit->die, false);
    find_functions(binary, unit, root, everywhere);
    VECTOR_SORT(&unit->functions, function_compare);
}

struct unit_function *unit_function_at(const struct unit *unit, uint64_t address) {
    size_t i = VECTOR_BISECT(function, &unit->functions, function->range.start <= address);
    if (!i)
        return NULL;
    struct unit_function *function = &unit->functions.items[i - 1];
    while (function > unit->functions.items && function[-1].range.start == function->range.start)
        function--;
    return address < function->range.end ? function : NULL;
}

static bool has_symbol_without_function(struct binary *binary, struct unit *unit) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit->die, at, &base, &start, &end)) > 0;) {
        if (!is_linked(binary, start, end))
            continue;
        struct symbols symbols = binary_symbols_within(binary, start, end);
        VECTOR_FOR_EACH (symbol, &symbols)
            if (symbol->type == STT_FUNC && !unit_function_at(unit, symbol->address))
                return true;
    }
    return false;
}

// GCC signs a unit "GNU C17 12.2.0 -O2", with the language second and the version third.
static enum discriminator_encoding encoding_of(Dwarf_Die *root) {
    enum { FIRST_HIERARCHICAL_GCC = 16 };
    Dwarf_Attribute attribute;
    const char *producer = dwarf_formstring(dwarf_attr(root, DW_AT_producer, &attribute));
    struct text rest = text_from(producer ? producer : "");
    if (!text_take_prefix(&rest, "GNU "))
        return DISCRIMINATORS_LLVM;
    uint64_t version;
    return text_take_through(&rest, " ") && text_take_decimal(&rest, &version) &&
                   version >= FIRST_HIERARCHICAL_GCC
               ? DISCRIMINATORS_HIERARCHICAL
               : DISCRIMINATORS_PLAIN;
}

// Most entries are inside types and functions, and few definitions are: GCC's lambdas, for one.
// So those are searched only if the symbols show that something is missing.
static void index_unit(struct binary *binary, struct unit *unit) {
    SCOPED(dwarf_reader_releasep) struct dwarf_reader *reader = binary_dwarf_reader(binary);
    struct dwarf_unit found;
    if (!dwarf_reader_unit_at(reader, unit->offset, &found))
        return;
    unit->reader = reader;
    unit->joins_coroutines = !binary->quirks.keep_coroutines_apart;
    unit->die = found.die;
    Dwarf_Die root = dwarf_reader_unit_root(reader, &found);
    if (root.addr == found.die.addr && *split_file_name(&found.die))
        unit->missing_file = split_file_name(&found.die);
    if (!binary->quirks.assume_llvm_discriminators)
        unit->encoding = encoding_of(&root);
    list_functions(binary, unit, &root, false);
    if (has_symbol_without_function(binary, unit))
        list_functions(binary, unit, &root, true);
}

static struct unit *indexed_unit(struct binary *binary, size_t index) {
    struct unit *unit = &binary->units->units.items[index];
    if (once_begin(&unit->indexed)) {
        index_unit(binary, unit);
        once_end(&unit->indexed);
    }
    return unit;
}

struct unit *binary_unit_at(struct binary *binary, uint64_t address) {
    size_t number = binary_unit_number_at(binary, address);
    return number ? indexed_unit(binary, number - 1) : NULL;
}

char *binary_unit_path_at(struct binary *binary, uint64_t address) {
    struct unit *unit = binary_unit_at(binary, address);
    if (!unit || !unit->functions.count)
        return xstrdup("");
    SCOPED(dwarf_reader_releasep) struct dwarf_reader *reader = dwarf_reader_resume(unit->reader);
    Dwarf_Die root = unit->die;
    dwarf_diecu(&unit->functions.items->die, &root, NULL, NULL);
    return unit_source_path(&unit->die, &root);
}

const struct function_range *binary_function_range_at(struct binary *binary, uint64_t address) {
    const struct unit *unit = binary_unit_at(binary, address);
    const struct unit_function *function = unit ? unit_function_at(unit, address) : NULL;
    return function ? &function->range : NULL;
}

void unit_append_ranges(const struct unit *unit, struct function_ranges *ranges) {
    for (size_t i = 0; unit && i < unit->functions.count; i++)
        VECTOR_PUSH(ranges, &unit->functions.items[i].range);
}

static void index_unit_on_worker(void *binary, unsigned worker, size_t index) {
    (void)worker;
    indexed_unit(binary, index);
}

void binary_all_function_ranges(struct binary *binary, unsigned threads,
                                struct function_ranges *ranges) {
    const struct unit_table *table = binary_units(binary);
    workers_for_each(workers_count(threads), table->units.count, index_unit_on_worker, binary);
    VECTOR_FOR_EACH (unit, &table->units)
        unit_append_ranges(unit, ranges);
}

void binary_warn_of_gaps(struct binary *binary, struct warnings *warnings) {
    const char *example = NULL;
    size_t count = 0;
    VECTOR_FOR_EACH (unit, &binary->units->units) {
        example = example ? example : unit->missing_file;
        count += unit->missing_file != NULL;
    }
    if (count)
        warnings_add(warnings,
                     error_hint(error_new("%s: cannot find the split DWARF of %zu sampled unit%s, "
                                          "such as %s",
                                          binary->info.path, count, plural(count), example),
                                "put this build's .dwo files, or %s.dwp, beside the binary",
                                path_base(binary->info.path)));
}
