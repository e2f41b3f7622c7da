// An entry does not lead to its parent, so a unit is walked once to name all of its types. The walk
// also finds the definitions that other units only declare.
#include "binary/dwarf/entry_walk.h"
#include "binary/types/types.h"
#include "support/containers/buffer.h"

const char *types_keep(struct types *types, char *string) {
    struct name name = names_intern(&types->names, string);
    free(string);
    return names_string(&types->names, name);
}

static void add_name(struct types *types, Dwarf_Die *die, struct name name) {
    *u64_map_slot(&types->full_names, (uintptr_t)die->addr) = name.id;
    if (!dwarf_hasattr(die, DW_AT_declaration) && !definition_index_find(&types->definitions, name))
        *definition_index_slot(&types->definitions, name) = *die;
}

static void name_within(struct types *types, Dwarf_Die *unit) {
    SCOPED(buffer_deinit) struct buffer full = {0};
    size_t lengths[TYPE_MOST_DEPTH + 1] = {0}; // of the names of the entries around this one
    SCOPED(abbreviations_deinit) struct abbreviations abbreviations = {0};
    for (struct entry_walk walk = entry_walk_below(unit, &abbreviations); entry_walk_next(&walk);) {
        bool is_namespace = walk.tag == DW_TAG_namespace;
        const char *own =
            is_namespace || tag_has_members(walk.tag) ? dwarf_diename(&walk.die) : NULL;
        if (!own && !is_namespace)
            continue;
        full.count = lengths[walk.depth - 1];
        // An anonymous or inline namespace is no part of what people write.
        if (own && !(is_namespace && dwarf_hasattr(&walk.die, DW_AT_export_symbols))) {
            buffer_put_string(&full, full.count ? "::" : "");
            buffer_put_string(&full, own);
        }
        if (!is_namespace)
            add_name(types, &walk.die, names_intern_text(&types->names, buffer_text(&full)));
        lengths[walk.depth] = full.count;
        walk.enters = walk.depth < TYPE_MOST_DEPTH;
    }
}

static bool is_plain_c(Dwarf_Die *unit) {
    int language = dwarf_srclang(unit);
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

// False for C, which has no scopes, and cannot use a struct that it has only declared.
static bool name_unit_of(struct types *types, Dwarf_Die *die) {
    Dwarf_Die unit;
    if (!dwarf_diecu(die, &unit, NULL, NULL) || is_plain_c(&unit))
        return false;
    if (!(*u64_map_slot(&types->named_units, (uintptr_t)unit.addr))++)
        name_within(types, &unit);
    return true;
}

static struct name full_name(struct types *types, Dwarf_Die *die) {
    const uint64_t *id =
        name_unit_of(types, die) ? u64_map_find(&types->full_names, (uintptr_t)die->addr) : NULL;
    return (struct name){id ? *id : 0};
}

static void name_every_unit(struct types *types) {
    SCOPED(dwarf_reader_releasep) struct dwarf_reader *reader = binary_dwarf_reader(types->binary);
    for (struct dwarf_unit unit = {0}; dwarf_reader_next_unit(reader, &unit);) {
        Dwarf_Die root = dwarf_reader_unit_root(reader, &unit);
        name_unit_of(types, &root);
    }
    types->has_named_every_unit = true;
}

bool type_find_definition(struct types *types, Dwarf_Die *die) {
    Dwarf_Die declaration = *die;
    if (die_reference(&declaration, DW_AT_signature, die))
        return true;
    struct name name = full_name(types, die);
    if (name.id && !definition_index_find(&types->definitions, name) &&
        !types->has_named_every_unit)
        name_every_unit(types);
    const Dwarf_Die *found = name.id ? definition_index_find(&types->definitions, name) : NULL;
    if (found)
        *die = *found;
    return found;
}

const char *type_name_of(struct types *types, Dwarf_Die *die) {
    struct name full = die_has_members(die) ? full_name(types, die) : (struct name){0};
    return full.id ? names_string(&types->names, full) : dwarf_diename(die);
}

static const char *declared_name(struct types *types, Dwarf_Die *owner, unsigned depth) {
    Dwarf_Die type;
    if (!die_reference(owner, DW_AT_type, &type) || depth == TYPE_MOST_DEPTH)
        return "void";
    switch (dwarf_tag(&type)) {
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: {
        const char *target = declared_name(types, &type, depth + 1);
        return types_keep(types, xasprintf("%s%s%c", target,
                                           text_ends_with(text_from(target), "*") ? "" : " ",
                                           dwarf_tag(&type) == DW_TAG_pointer_type ? '*' : '&'));
    }
    case DW_TAG_array_type:
        return types_keep(types, xasprintf("%s[]", declared_name(types, &type, depth + 1)));
    case DW_TAG_subroutine_type:
        return "function";
    }
    const char *name = type_name_of(types, &type);
    if (name || die_has_members(&type))
        return name ? name : dwarf_tag(&type) == DW_TAG_union_type ? "union" : "struct";
    return declared_name(types, &type, depth + 1);
}

const char *type_declared_name(struct types *types, Dwarf_Die *owner) {
    return declared_name(types, owner, 0);
}
