// Works out, for a whole piece of a function at once, which inlined scope and which line each
// address belongs to. The result never changes, so look-ups take no lock.
#include "binary/dwarf/units.h"
#include "binary/internal.h"

// Older copies of dwarf.h lack this attribute.
enum { AT_GNU_DISCRIMINATOR = 0x2136 };

// Code from `address` up to the next span is in `scope`.
struct span {
    uint64_t address;
    const struct source_scope *scope;
};

struct placer {
    struct unit *unit;
    struct function_range range;
    VECTOR(struct span) spans; // by address, the last one marking the end
};

static uint32_t die_constant(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? (uint32_t)value : 0;
}

static const char *unit_path(struct unit *unit, uint64_t file) {
    return line_table_path(&unit->lines, file, &unit->arena);
}

// A file's number counts in the unit that has the attribute, which LTO and dwz make another one.
static const char *declared_file(struct unit *unit, Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    Dwarf_Word file;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &file) != 0)
        return "";
    return attribute.cu == die->cu ? unit_path(unit, file) : die_declared_file(die);
}

// What all the copies of a function have in common. A template may be inlined thousands of times.
static const struct source_scope *origin_of(struct unit *unit, Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    bool is_copy = dwarf_tag(die) == DW_TAG_inlined_subroutine &&
                   dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin);
    struct source_scope *scope =
        origin_cache_slot(&unit->origins, (uintptr_t)(is_copy ? origin.addr : die->addr));
    if (!scope->file) {
        int line = 0;
        dwarf_decl_line(die, &line);
        *scope = (struct source_scope){.function = unit_function_name(unit, die),
                                       .file = declared_file(unit, die),
                                       .line = line,
                                       .encoding = unit->encoding};
    }
    return scope;
}

const struct source_scope *unit_add_scope(struct unit *unit, Dwarf_Die *die,
                                          const struct source_scope *caller) {
    const struct source_scope *origin = origin_of(unit, die);
    if (!origin->function)
        return caller;
    struct source_scope *scope = ARENA_NEW(&unit->arena, struct source_scope);
    *scope = *origin;
    scope->depth = caller ? caller->depth + 1 : 1;
    scope->caller = caller;
    scope->call = (struct source_position){unit_path(unit, die_constant(die, DW_AT_call_file)),
                                           die_constant(die, DW_AT_call_line),
                                           die_constant(die, AT_GNU_DISCRIMINATOR)};
    return scope;
}

// The index of the span that starts at `address`, made by splitting one if need be.
static size_t split_at(struct placer *placer, uint64_t address) {
    size_t i = VECTOR_BISECT(span, &placer->spans, span->address < address);
    if (placer->spans.items[i].address != address) {
        struct span rest = {address, placer->spans.items[i - 1].scope};
        *VECTOR_INSERT(&placer->spans, i) = rest;
    }
    return i;
}

// Gives the inlined call `die` its code in this piece. Null if it has none here.
static const struct source_scope *add_inlined_ranges(struct placer *placer, Dwarf_Die *die,
                                                     const struct source_scope *caller) {
    const struct source_scope *scope = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        start = max_u64(start, placer->range.start);
        end = min_u64(end, placer->range.end);
        if (start >= end)
            continue;
        scope = scope ? scope : unit_add_scope(placer->unit, die, caller);
        size_t first = split_at(placer, start), last = split_at(placer, end);
        for (size_t i = first; i < last; i++)
            placer->spans.items[i].scope = scope;
    }
    return scope;
}

static void add_inlined_subroutines(struct placer *placer, Dwarf_Die *function,
                                    const struct source_scope *body) {
    const struct source_scope *scopes[DIE_MOST_DEPTH + 1]; // of the entries around this one
    scopes[0] = body;
    struct entry_walk walk = entry_walk_below(function, &placer->unit->abbreviations);
    while (entry_walk_next(&walk)) {
        const struct source_scope *caller = scopes[walk.depth] = scopes[walk.depth - 1];
        if (walk.tag == DW_TAG_inlined_subroutine) {
            // GCC may give a call code that the call around it does not claim.
            const struct source_scope *scope = add_inlined_ranges(placer, &walk.die, caller);
            scopes[walk.depth] = scope ? scope : unit_add_scope(placer->unit, &walk.die, caller);
        }
        walk.enters = walk.tag == DW_TAG_inlined_subroutine || walk.tag == DW_TAG_lexical_block ||
                      walk.tag == DW_TAG_try_block || walk.tag == DW_TAG_catch_block;
    }
}

static void merge_places(struct placer *placer, const struct line_rows *rows,
                         struct unit_function *function) {
    const struct span *span = placer->spans.items;
    const struct line_row *row = rows->items;
    for (uint64_t address = placer->range.start; address < placer->range.end;) {
        while (span[1].address <= address)
            span++;
        while (row[1].address <= address)
            row++;
        struct source_position at = {unit_path(placer->unit, row->file), row->line,
                                     row->discriminator};
        VECTOR_PUSH(&function->places, (struct source_place){address, span->scope, at});
        address = min_u64(span[1].address, row[1].address);
    }
    VECTOR_PUSH(&function->places, (struct source_place){.address = placer->range.end});
}

void unit_read_lines(struct binary *binary, struct unit *unit) {
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(&unit->die, DW_AT_stmt_list, &attribute), &offset) == 0)
        line_table_read(&unit->lines, binary, offset,
                        dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute)));
    unit->has_lines = true;
}

// Of functions that the linker folded into one, the first has the name and the lines. LLVM takes
// the inlined calls of the last all the same.
static Dwarf_Die *last_folded_die(const struct unit *unit, struct unit_function *function) {
    while (function != VECTOR_LAST(&unit->functions) &&
           function[1].range.start == function->range.start)
        function++;
    return &function->die;
}

static void place_function(struct binary *binary, struct unit *unit,
                           struct unit_function *function) {
    SCOPED(dwarf_reader_releasep) struct dwarf_reader *reader = dwarf_reader_resume(unit->reader);
    if (!unit->has_lines)
        unit_read_lines(binary, unit);
    struct placer placer = {.unit = unit, .range = function->range};
    Dwarf_Die *die =
        binary->quirks.keep_folded_functions ? last_folded_die(unit, function) : &function->die;
    const struct source_scope *body = unit_add_scope(unit, die, NULL);
    VECTOR_PUSH(&placer.spans, (struct span){placer.range.start, body});
    VECTOR_PUSH(&placer.spans, (struct span){placer.range.end, NULL});
    add_inlined_subroutines(&placer, die, body);

    SCOPED(vector_deinit) struct line_rows rows = {0};
    line_table_rows(&unit->lines, placer.range.start, placer.range.end, &rows);
    VECTOR_PUSH(&rows, (struct line_row){.address = placer.range.end});
    merge_places(&placer, &rows, function);
    vector_deinit(&placer.spans);
}

const struct source_place *binary_place_at(struct binary *binary, uint64_t address) {
    if (address == DISCARDED_ADDRESS)
        return binary_discarded_place(binary);
    struct unit *unit = binary_unit_at(binary, address);
    struct unit_function *function = unit ? unit_function_at(unit, address) : NULL;
    if (!function)
        return NULL;
    if (once_begin(&function->placed)) {
        place_function(binary, unit, function);
        once_end(&function->placed);
    }
    size_t after = VECTOR_BISECT(place, &function->places, place->address <= address);
    return &function->places.items[after - 1];
}

static struct inline_stack inline_stack_of(const struct source_place *place, struct arena *arena) {
    struct source_frame *frames = ARENA_ARRAY(arena, struct source_frame, place->scope->depth);
    struct source_position at = place->at;
    for (const struct source_scope *scope = place->scope; scope; scope = scope->caller) {
        frames[scope->depth - 1] = (struct source_frame){
            scope->function, at.file, at.line, at.discriminator, scope->file, scope->line};
        at = scope->call;
    }
    return (struct inline_stack){frames, place->scope->depth};
}

struct inline_stack binary_inline_stack(struct binary *binary, uint64_t address) {
    const struct source_place *place = binary_place_at(binary, address);
    struct unit *unit = binary_unit_at(binary, address);
    if (!place || !unit)
        return (struct inline_stack){0};
    SCOPED(dwarf_reader_releasep) struct dwarf_reader *reader = dwarf_reader_resume(unit->reader);
    struct inline_stack *stack = stack_cache_slot(&unit->stacks, place->address);
    if (!stack->depth)
        *stack = inline_stack_of(place, &unit->arena);
    return *stack;
}
