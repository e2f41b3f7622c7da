#include "binary/types/locals.h"

#include "binary/dwarf/entry_walk.h"

struct local_reader {
    struct types *types;
    struct locals *locals;
    uint8_t frame_base;
};

static uint8_t frame_base_of(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &attribute), &operations,
                          &count) ||
        count != 1)
        return NO_REGISTER;
    unsigned number = operations->atom - DW_OP_reg0;
    return operations->atom == DW_OP_call_frame_cfa ? FRAME_ADDRESS
           : number < REGISTER_COUNT                ? number
                                                    : NO_REGISTER;
}

static bool read_piece(const struct local_reader *reader, const Dwarf_Op *first, size_t count,
                       struct local *local) {
    if (!count)
        return false;
    unsigned in_register = first->atom - DW_OP_reg0, from_register = first->atom - DW_OP_breg0;
    bool is_value = count == 2 && first[1].atom == DW_OP_stack_value;
    local->is_in_memory = in_register >= REGISTER_COUNT && !is_value;
    local->offset = in_register < REGISTER_COUNT ? 0 : (int64_t)first->number;
    local->base = in_register < REGISTER_COUNT     ? in_register
                  : from_register < REGISTER_COUNT ? from_register
                  : first->atom == DW_OP_fbreg     ? reader->frame_base
                                                   : NO_REGISTER;
    return local->base != NO_REGISTER && (count == 1 || is_value);
}

// A struct that the optimiser took apart is in pieces, of which the pointers are of use.
static void add_location(const struct local_reader *reader, struct local whole,
                         const Dwarf_Op *operations, size_t count) {
    uint64_t offset = 0;
    for (size_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && operations[end].atom != DW_OP_piece;)
            end++;
        struct local local = whole;
        bool is_whole = end == count && !first;
        if (read_piece(reader, operations + first, end - first, &local)) {
            struct typed_place place = {type_complete(reader->types, whole.type), offset, true};
            if (!local.is_in_memory)
                local.type = value_loaded_from(reader->types, place).type;
            if (local.type && (is_whole || !local.is_in_memory))
                VECTOR_PUSH(reader->locals, local);
        }
        offset += end < count ? operations[end].number : 0;
    }
}

static void add_variable(const struct local_reader *reader, Dwarf_Die *die, Dwarf_Die *scope) {
    Dwarf_Attribute location;
    struct local local = {0};
    if (!dwarf_attr(die, DW_AT_location, &location) || !(local.type = type_of(reader->types, die)))
        return;
    Dwarf_Addr base, scope_base;
    Dwarf_Op *operations;
    size_t count;
    for (ptrdiff_t at = 0; (at = dwarf_getlocations(&location, at, &base, &local.start, &local.end,
                                                    &operations, &count)) > 0;) {
        if (local.end != (Dwarf_Addr)-1) {
            add_location(reader, local, operations, count);
            continue;
        }
        for (ptrdiff_t range = 0;
             (range = dwarf_ranges(scope, range, &scope_base, &local.start, &local.end)) > 0;)
            add_location(reader, local, operations, count);
    }
}

void locals_read(struct types *types, Dwarf_Die *function, struct locals *locals) {
    const struct local_reader reader = {types, locals, frame_base_of(function)};
    Dwarf_Die scopes[DIE_MOST_DEPTH + 1]; // the entries around this one
    scopes[0] = *function;
    SCOPED(abbreviations_deinit) struct abbreviations abbreviations = {0};
    struct entry_walk walk = entry_walk_below(function, &abbreviations);
    while (entry_walk_next(&walk)) {
        if (walk.tag == DW_TAG_variable || walk.tag == DW_TAG_formal_parameter)
            add_variable(&reader, &walk.die, &scopes[walk.depth - 1]);
        scopes[walk.depth] = walk.die;
        walk.enters = walk.tag == DW_TAG_lexical_block || walk.tag == DW_TAG_inlined_subroutine;
    }
}
