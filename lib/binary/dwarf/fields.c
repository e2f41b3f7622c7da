#include "binary/dwarf/fields.h"

#include <ctype.h>
#include <inttypes.h>

// A byte within a type. Each step moves it into a member or an element.
struct spot {
    Dwarf_Die type;
    uint64_t offset;
};

static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static uint64_t type_size(Dwarf_Die *type) {
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

static bool read_number(Dwarf_Die *die, unsigned name, Dwarf_Word *value) {
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), value) == 0;
}

// Zero for an array of unknown length.
static uint64_t dimension_length(Dwarf_Die *subrange) {
    Dwarf_Word value;
    if (read_number(subrange, DW_AT_count, &value))
        return value;
    return read_number(subrange, DW_AT_upper_bound, &value) ? value + 1 : 0;
}

static bool enter_element(struct spot *spot, struct buffer *path) {
    Dwarf_Die element;
    if (!type_of(&spot->type, &element))
        return false;
    SCOPED(vector_deinit) VECTOR(uint64_t) lengths = {0};
    DIE_FOR_EACH_CHILD (child, &spot->type)
        if (dwarf_tag(child) == DW_TAG_subrange_type && lengths.count < DIE_MOST_DEPTH)
            VECTOR_PUSH(&lengths, dimension_length(child));
    for (size_t i = 0; i < lengths.count; i++) {
        uint64_t stride = type_size(&element);
        for (size_t inner = i + 1; inner < lengths.count; inner++)
            stride = saturating_multiply(stride, lengths.items[inner]);
        if (!stride)
            return false;
        buffer_printf(path, "[%" PRIu64 "]", spot->offset / stride);
        spot->offset %= stride;
    }
    spot->type = element;
    return true;
}

static bool has_storage(Dwarf_Die *child) {
    int tag = dwarf_tag(child);
    return (tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
           !dwarf_hasattr(child, DW_AT_declaration) && !dwarf_hasattr(child, DW_AT_virtuality);
}

static uint64_t member_start(Dwarf_Die *member) {
    Dwarf_Word start;
    if (read_number(member, DW_AT_data_bit_offset, &start))
        return start / 8;
    return read_number(member, DW_AT_data_member_location, &start) ? start : 0;
}

static bool is_reserved(const char *name) {
    return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

// Members overlap in a union, among bit fields, and where a base is empty or lends its padding.
static bool enter_member(struct spot *spot, uint64_t access_size, struct buffer *path) {
    struct spot best = {.offset = UINT64_MAX};
    const char *best_name = NULL;
    int best_fit = -1;
    DIE_FOR_EACH_CHILD (child, &spot->type) {
        struct spot inner = {.offset = spot->offset - member_start(child)};
        if (!has_storage(child) || !type_of(child, &inner.type) || inner.offset > spot->offset)
            continue;
        uint64_t size = type_size(&inner.type);
        bool is_flexible = !size && dwarf_tag(&inner.type) == DW_TAG_array_type;
        if (inner.offset >= size && !is_flexible)
            continue;
        bool is_member = dwarf_tag(child) == DW_TAG_member;
        int fit = is_member ? 2 + (size == access_size) : size > 1;
        if (fit > best_fit || (fit == best_fit && inner.offset < best.offset)) {
            best = inner;
            best_fit = fit;
            best_name = dwarf_diename(child);
        }
    }
    if (best_name && !is_reserved(best_name))
        buffer_printf(path, ".%s", best_name);
    *spot = best;
    return best_fit >= 0;
}

static bool enter(struct spot *spot, uint64_t access_size, struct buffer *path) {
    switch (dwarf_tag(&spot->type)) {
    case DW_TAG_array_type:
        return enter_element(spot, path);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return enter_member(spot, access_size, path);
    }
    return false;
}

bool variable_put_field(const struct variables *variables, const struct variable *variable,
                        uint64_t object_size, uint64_t offset, uint64_t size, struct buffer *path) {
    SCOPED(dwarf_reader_releasep) struct dwarf_reader *reader =
        dwarf_reader_resume(variables->reader);
    Dwarf_Die die = variable->die;
    struct spot spot = {.offset = offset};
    if (!type_of(&die, &spot.type) || type_size(&spot.type) > object_size)
        return false;
    for (int depth = 0; depth < DIE_MOST_DEPTH && enter(&spot, size, path);)
        depth++;
    return true;
}
