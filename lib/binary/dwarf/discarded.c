// Finds the place that LLVM's symbolizer gives DISCARDED_ADDRESS. Only a copy of llvm-profgen's
// output wants it: the code described there is not in the binary.
#include "binary/dwarf/units.h"
#include "binary/internal.h"

// LLVM files the ranges of a unit by their starts, the last of equals winning, and cuts a range in
// two where a shorter one ends. A range that starts at the address itself hides those from 0.
struct claims {
    const struct source_scope *from_zero, *from_here;
};

static void claim_ranges(struct claims *claims, Dwarf_Die *die, const struct source_scope *scope) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (start >= end || start > DISCARDED_ADDRESS)
            continue;
        if (end == DISCARDED_ADDRESS && claims->from_zero)
            claims->from_here = claims->from_zero;
        if (start == DISCARDED_ADDRESS)
            claims->from_here = scope;
        else
            claims->from_zero = end > DISCARDED_ADDRESS ? scope : NULL;
    }
}

static void find_claims(struct unit *unit, Dwarf_Die *parent, const struct source_scope *caller,
                        unsigned depth, struct claims *claims) {
    DIE_FOR_EACH_CHILD (die, parent) {
        int tag = dwarf_tag(die);
        const struct source_scope *scope = tag == DW_TAG_subprogram ? NULL : caller;
        if (tag == DW_TAG_subprogram ? die_has_code(die) : tag == DW_TAG_inlined_subroutine) {
            scope = unit_add_scope(unit, die, scope);
            claim_ranges(claims, die, scope);
        }
        if (depth < DIE_MOST_DEPTH)
            find_claims(unit, die, scope, depth + 1, claims);
    }
}

static void place_discarded_code(struct binary *binary, struct unit *unit) {
    SCOPED(dwarf_reader_releasep) struct dwarf_reader *reader = binary_dwarf_reader(binary);
    struct dwarf_unit found;
    if (!dwarf_reader_unit_at(reader, unit->offset, &found))
        return;
    unit->die = found.die;
    unit->lines.keeps_discarded = true;
    unit_read_lines(binary, unit);
    Dwarf_Die root = dwarf_reader_unit_root(reader, &found);
    struct claims claims = {0};
    find_claims(unit, &root, NULL, 0, &claims);
    struct source_place place = {.address = DISCARDED_ADDRESS,
                                 .scope = claims.from_here ? claims.from_here : claims.from_zero};
    if (!place.scope)
        return;
    SCOPED(vector_deinit) struct line_rows rows = {0};
    line_table_rows(&unit->lines, place.address, place.address + 1, &rows);
    place.at = (struct source_position){"", rows.items->line, rows.items->discriminator};
    struct unit_function *function = VECTOR_APPEND(&unit->functions);
    VECTOR_PUSH(&function->places, place);
    VECTOR_PUSH(&function->places, (struct source_place){.address = place.address + 1});
}

const struct source_place *binary_discarded_place(struct binary *binary) {
    struct unit *unit = binary->quirks.keep_discarded_code ? binary_discarded_unit(binary) : NULL;
    if (unit && once_begin(&unit->indexed)) {
        place_discarded_code(binary, unit);
        once_end(&unit->indexed);
    }
    return unit && unit->functions.count ? unit->functions.items->places.items : NULL;
}
