#include "binary/types/types.h"

#include "support/io/file.h"

enum { MOST_ALIGNMENT = 16, MOST_MEMBERS = 1 << 14 };

static struct type *add_type(struct types *types, struct type type) {
    VECTOR_PUSH(&types->all, arena_copy(&types->arena, &type, sizeof(type)));
    return *VECTOR_LAST(&types->all);
}

// Gives the innermost typedef on the way, which names a struct that has no name of its own.
static bool peel(Dwarf_Die *die, const char **alias) {
    for (int depth = 0; depth < TYPE_MOST_DEPTH; depth++) {
        int tag = dwarf_tag(die);
        if (tag == DW_TAG_typedef)
            *alias = dwarf_diename(die);
        else if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
                 tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type)
            return tag != DW_TAG_subroutine_type;
        if (!die_reference(die, DW_AT_type, die))
            return false;
    }
    return false;
}

// Zero for an array of unknown length.
static uint64_t dimension_length(Dwarf_Die *subrange) {
    Dwarf_Word value;
    if (die_number(subrange, DW_AT_count, &value))
        return value;
    return die_number(subrange, DW_AT_upper_bound, &value) ? value + 1 : 0;
}

static struct type *read_array(struct types *types, Dwarf_Die *die) {
    SCOPED(vector_deinit) VECTOR(uint64_t) lengths = {0};
    DIE_FOR_EACH_CHILD (child, die)
        if (dwarf_tag(child) == DW_TAG_subrange_type && lengths.count < TYPE_MOST_DEPTH)
            VECTOR_PUSH(&lengths, dimension_length(child));
    struct type *type = type_of(types, die);
    while (type && type->size && lengths.count)
        type = add_type(types, (struct type){.kind = TYPE_ARRAY,
                                             .name = type->name,
                                             .size = saturating_multiply(
                                                 type->size, lengths.items[--lengths.count]),
                                             .element = type});
    return lengths.count ? NULL : type;
}

// Two files may give one name to different structs, which then differ in size or in their start.
static uint64_t identity_of(const struct type *type, Dwarf_Die *die) {
    uint64_t identity = hash_combine(text_hash(text_from(type->name)), type->size);
    Dwarf_Die child;
    const char *first = dwarf_child(die, &child) == 0 && dwarf_tag(&child) == DW_TAG_member
                            ? dwarf_diename(&child)
                            : NULL;
    return first ? hash_combine(identity, text_hash(text_from(first))) : identity;
}

static struct type *read_type(struct types *types, Dwarf_Die *owner, Dwarf_Die *die,
                              const char *alias) {
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_array_type)
        return read_array(types, die);
    if (die_has_members(die) && dwarf_hasattr(die, DW_AT_declaration))
        type_find_definition(types, die);
    struct type type = {.name = type_name_of(types, die), .die = *die};
    Dwarf_Word size = 0;
    type.size = dwarf_aggregate_size(die, &size) == 0 ? size : 0;
    if (die_has_members(die))
        type.kind = tag == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
    else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
             tag == DW_TAG_rvalue_reference_type)
        type.kind = TYPE_POINTER;
    if (!type.name && alias && type.kind != TYPE_POINTER)
        type.name = alias;
    int line;
    if (!type.name && type_has_members(&type) && dwarf_decl_line(die, &line) == 0)
        type.name = types_keep(
            types, xasprintf("(unnamed at %s:%d)", path_base(die_declared_file(die)), line));
    if (!type.name || type.kind == TYPE_POINTER) {
        type.name = type_declared_name(types, owner);
        return add_type(types, type);
    }
    uint64_t identity = identity_of(&type, die);
    if (!type_index_find(&types->by_identity, identity))
        *type_index_slot(&types->by_identity, identity) = add_type(types, type);
    return *type_index_slot(&types->by_identity, identity);
}

struct type *type_of(struct types *types, Dwarf_Die *die) {
    Dwarf_Die entry;
    const char *alias = NULL;
    if (!die_reference(die, DW_AT_type, &entry) || !peel(&entry, &alias))
        return NULL;
    uint64_t key = (uintptr_t)entry.addr;
    struct type **known = type_index_find(&types->by_entry, key);
    if (known || types->depth == TYPE_MOST_DEPTH)
        return known ? *known : NULL;
    types->depth++;
    struct type *type = read_type(types, die, &entry, alias);
    types->depth--;
    return *type_index_slot(&types->by_entry, key) = type;
}

struct type *type_of_variable(struct types *types, const struct variable *variable,
                              uint64_t symbol_size) {
    if (!variable)
        return NULL;
    Dwarf_Die die = variable->die;
    struct type *type = type_of(types, &die);
    return type && type->size <= symbol_size ? type : NULL;
}

// Before DWARF 4, and in clang's output since, bits count down from the top of a storage unit.
static void place_bits(struct member *member, Dwarf_Die *die, uint64_t bits) {
    Dwarf_Word start = 0, from_top, unit = member->size;
    die_number(die, DW_AT_byte_size, &unit);
    if (!die_number(die, DW_AT_data_bit_offset, &start))
        start = 8 * member->offset +
                (die_number(die, DW_AT_bit_offset, &from_top) ? 8 * unit - from_top - bits : 0);
    member->offset = start / 8;
    member->bit = start % 8;
    member->bits = bits;
    member->size = (member->bit + bits + 7) / 8;
}

static void adopt_members(struct type *type, const struct member *whole) {
    if (whole->is_inherited)
        VECTOR_PUSH(&type->bases, (struct base){whole->type, whole->offset});
    VECTOR_FOR_EACH (base, &whole->type->bases)
        if (type->bases.count < MOST_MEMBERS)
            VECTOR_PUSH(&type->bases, (struct base){base->type, whole->offset + base->offset});
    VECTOR_FOR_EACH (inner, &whole->type->members) {
        struct member member = *inner;
        member.offset += whole->offset;
        member.is_inherited |= whole->is_inherited;
        member.is_open_ended = false;
        if (type->members.count < MOST_MEMBERS)
            VECTOR_PUSH(&type->members, member);
    }
}

// A virtual base lies wherever the whole object puts it.
static void read_member(struct types *types, struct type *type, Dwarf_Die *die) {
    int tag = dwarf_tag(die);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
        dwarf_hasattr(die, DW_AT_declaration) || dwarf_hasattr(die, DW_AT_virtuality))
        return;
    struct member member = {.name = dwarf_diename(die),
                            .type = type_of(types, die),
                            .is_inherited = tag == DW_TAG_inheritance};
    if (!member.type || member.type == type)
        return;
    if (member.type->kind != TYPE_POINTER)
        type_complete(types, member.type);
    Dwarf_Word number;
    member.declared = type_declared_name(types, die);
    member.size = member.type->size;
    member.offset = die_number(die, DW_AT_data_member_location, &number) ? number : 0;
    member.alignment = die_number(die, DW_AT_alignment, &number) ? number
                       : member.type->kind == TYPE_POINTER       ? member.size
                                                                 : member.type->alignment;
    if (die_number(die, DW_AT_bit_size, &number))
        place_bits(&member, die, number);
    type->alignment = max_u64(type->alignment, member.alignment);
    if (member.name)
        VECTOR_PUSH(&type->members, member);
    else
        adopt_members(type, &member);
}

static int member_compare(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    if (a->offset != b->offset)
        return COMPARE(a->offset, b->offset);
    return a->bit != b->bit ? COMPARE(a->bit, b->bit) : strcmp(a->name, b->name);
}

static void read_members(struct types *types, struct type *type) {
    DIE_FOR_EACH_CHILD (child, &type->die)
        read_member(types, type, child);
    VECTOR_SORT(&type->members, member_compare);
    VECTOR_FOR_EACH (member, &type->members)
        member->is_open_ended = member->type->kind == TYPE_ARRAY &&
                                member->size <= member->type->element->size &&
                                member->offset == VECTOR_LAST(&type->members)->offset;
}

struct type *type_complete(struct types *types, struct type *type) {
    if (!type || type->is_complete || types->depth == TYPE_MOST_DEPTH)
        return type;
    type->is_complete = true;
    type->alignment = 1;
    types->depth++;
    Dwarf_Word alignment;
    if (type->kind == TYPE_ARRAY)
        type->alignment = type_complete(types, type->element)->alignment;
    else if (type_has_members(type))
        read_members(types, type);
    else if (type->size)
        type->alignment = min_u64(type->size & -type->size, MOST_ALIGNMENT);
    if (type->kind == TYPE_POINTER)
        type->target = type_of(types, &type->die);
    if (type_has_members(type) && die_number(&type->die, DW_AT_alignment, &alignment))
        type->alignment = alignment;
    types->depth--;
    return type;
}

void types_deinit(struct types *types) {
    VECTOR_FOR_EACH (type, &types->all) {
        vector_deinit(&(*type)->members);
        vector_deinit(&(*type)->bases);
    }
    vector_deinit(&types->all);
    type_index_deinit(&types->by_entry);
    type_index_deinit(&types->by_identity);
    u64_map_deinit(&types->named_units);
    u64_map_deinit(&types->full_names);
    definition_index_deinit(&types->definitions);
    names_deinit(&types->names);
    arena_deinit(&types->arena);
}
