#include "binary/types/value.h"

enum { LARGEST_STRIDE = 1 << 29 };

static struct value value_make(struct value like, int64_t offset, uint64_t stride) {
    if (offset != (int32_t)offset || stride > LARGEST_STRIDE)
        return value_unknown;
    return (struct value){like.type, (int32_t)offset, stride, like.kind};
}

struct value value_constant(int64_t number) {
    return value_make(value_unknown, number, 0);
}

struct value value_pointer_to(struct type *type, int64_t offset) {
    return type && type->size + (type->kind == TYPE_ARRAY)
               ? value_make((struct value){.type = type, .kind = VALUE_POINTER}, offset, 0)
               : value_unknown;
}

static bool is_address(struct value value) {
    return value.kind == VALUE_POINTER || value.kind == VALUE_FRAME;
}

static struct value as_number(struct value value) {
    return value.kind == VALUE_NUMBER ? value : value_unknown;
}

struct value value_add(struct value a, struct value b) {
    if (is_address(b) && !is_address(a))
        return value_add(b, a);
    if (is_address(b))
        return value_unknown;
    a = is_address(a) ? a : as_number(a);
    b = as_number(b);
    struct value sum =
        value_make(a, (int64_t)a.offset + b.offset, common_divisor(a.stride, b.stride));
    return sum.kind == VALUE_NUMBER && sum.stride == 1 ? value_unknown : sum;
}

struct value value_multiply(struct value value, int64_t factor) {
    if (factor == 1)
        return value;
    value = as_number(value);
    return factor == (int32_t)factor
               ? value_make(value, value.offset * factor, value.stride * (uint64_t)llabs(factor))
               : value_unknown;
}

// One instruction uses the value on both paths, so a path of which nothing is known is taken to
// agree with the other. That is doubtful for a pointer into the middle of an object.
struct value value_join(struct value a, struct value b) {
    if (a.kind < b.kind)
        return value_join(b, a);
    if (a.kind == VALUE_MIXED || (b.kind == VALUE_NUMBER && is_address(a) &&
                                  (a.kind == VALUE_FRAME || !a.offset || a.stride || !b.stride)))
        return a;
    if (a.kind != b.kind || a.type != b.type)
        return (struct value){.stride = 1, .kind = VALUE_MIXED};
    uint64_t distance = llabs((int64_t)a.offset - b.offset);
    // A loop that counts down would otherwise never settle.
    int32_t offset = llabs(a.offset) <= llabs(b.offset) ? a.offset : b.offset;
    return value_make(a, offset, common_divisor(common_divisor(a.stride, b.stride), distance));
}

// Whether `inner` lies at `offset` as a base or a plain member, at any depth.
static bool has_part(struct types *types, struct type *outer, uint64_t offset,
                     const struct type *inner, unsigned depth) {
    if (outer == inner || (!type_has_members(inner) && outer->kind == inner->kind))
        return !offset;
    if (outer->kind == TYPE_ARRAY && !type_has_members(inner))
        return has_part(types, outer->element, offset % outer->element->size, inner, depth);
    if (outer->kind != TYPE_STRUCT || depth == TYPE_MOST_DEPTH)
        return false;
    VECTOR_FOR_EACH (base, &type_complete(types, outer)->bases)
        if (base->type == inner && base->offset == offset)
            return true;
    VECTOR_FOR_EACH (member, &outer->members)
        if (member_holds(member, offset) &&
            has_part(types, member->type, offset - member->offset, inner, depth + 1))
            return true;
    return false;
}

// C spells inheritance as structs that start alike. A pool starts with its storage.
static bool extends(struct types *types, struct type *type, const struct type *header) {
    return type->kind == TYPE_STRUCT && type->size > header->size &&
           type_complete(types, type)->members.count &&
           type->members.items->type->kind != TYPE_ARRAY;
}

struct value value_declare(struct types *types, struct value followed, struct value declared) {
    if (followed.kind != VALUE_POINTER)
        return declared;
    int64_t offset = (int64_t)followed.offset - declared.offset;
    bool is_whole = followed.stride % max_u64(followed.type->size, 1) == 0;
    if (offset >= 0 && (is_whole || !type_has_members(declared.type)) &&
        has_part(types, followed.type, offset, declared.type, 0) &&
        (followed.type != declared.type || is_whole) && type_has_members(followed.type))
        return followed;
    return !offset && is_whole && extends(types, followed.type, declared.type) ? followed
                                                                               : declared;
}

static uint64_t wrap(int64_t offset, uint64_t size) {
    int64_t rest = offset % (int64_t)size;
    return rest < 0 ? rest + size : (uint64_t)rest;
}

// The array that an index runs over. One that starts at 1 puts the offset just before its array.
static const struct member *indexed_member(const struct type *type, int64_t offset,
                                           uint64_t stride) {
    for (int64_t at = offset, tries = 0; tries < 2; tries++, at += (int64_t)stride)
        VECTOR_FOR_EACH (member, &type->members)
            if (at >= 0 && member_holds(member, at) &&
                (member->size > stride || member->is_open_ended) &&
                (member->type->kind == TYPE_ARRAY || type_has_members(member->type)))
                return member;
    return NULL;
}

static const struct member *member_at(const struct type *type, int64_t offset) {
    VECTOR_FOR_EACH (member, &type->members)
        if (offset >= 0 && member_holds(member, offset))
            return member;
    return NULL;
}

static struct typed_place place_within(struct types *types, struct type *type, int64_t offset,
                                       uint64_t stride, unsigned depth) {
    if (depth == TYPE_MOST_DEPTH)
        return (struct typed_place){0};
    if (type->kind == TYPE_ARRAY) {
        uint64_t size = type->element->size;
        return place_within(types, type->element, (int64_t)wrap(offset, size),
                            stride % size ? stride : 0, depth + 1);
    }
    if (!type_has_members(type_complete(types, type)))
        return (struct typed_place){stride ? NULL : type, offset, true};
    const struct member *member =
        stride ? indexed_member(type, offset, stride) : member_at(type, offset);
    if (!member)
        return (struct typed_place){0};
    struct typed_place inner =
        place_within(types, member->type, offset - (int64_t)member->offset, stride, depth + 1);
    bool is_element = inner.type && type_has_members(inner.type) && inner.type != member->type;
    if (is_element && type->kind == TYPE_STRUCT)
        return inner;
    if (!stride)
        return (struct typed_place){type, offset, true};
    return inner.type ? (struct typed_place){type,
                                             member->offset +
                                                 (inner.type == member->type ? inner.offset : 0),
                                             false}
                      : inner;
}

// An offset outside the object is a neighbour's, if the type comes in arrays. Otherwise the pointer
// was cast to something else.
struct typed_place value_place(struct types *types, struct value address, uint64_t size) {
    if (address.kind != VALUE_POINTER)
        return (struct typed_place){0};
    struct type *type = type_complete(types, address.type);
    int64_t offset = address.offset;
    uint64_t stride = address.stride;
    bool is_open_ended = type->members.count && VECTOR_LAST(&type->members)->is_open_ended &&
                         offset >= (int64_t)VECTOR_LAST(&type->members)->offset;
    if (type->kind != TYPE_ARRAY && !is_open_ended) {
        if (stride && stride % type->size == 0) {
            type->is_indexed = true;
            stride = 0;
        }
        if (type->is_indexed || !type_has_members(type))
            offset = (int64_t)wrap(offset, type->size);
    }
    struct typed_place place = place_within(types, type, offset, stride, 0);
    bool overruns = place.type == type && type_has_members(type) && !is_open_ended &&
                    !type->is_indexed && place.offset + size > type->size;
    return overruns ? (struct typed_place){0} : place;
}

// Counts the scalars of `size` bytes that start at `offset`, and gives the type that those of them
// which are pointers point to, or sets `is_mixed`.
struct leaves {
    unsigned count;
    struct type *target;
    bool is_mixed;
};

static void find_leaves(struct types *types, struct type *type, uint64_t offset, uint64_t size,
                        struct leaves *leaves, unsigned depth) {
    if (type->kind == TYPE_ARRAY) {
        find_leaves(types, type->element, offset % type->element->size, size, leaves, depth);
    } else if (type_has_members(type)) {
        VECTOR_FOR_EACH (member, &type->members)
            if (member_holds(member, offset) && depth < TYPE_MOST_DEPTH / 4)
                find_leaves(types, member->type, offset - member->offset, size, leaves, depth + 1);
    } else if (!offset && type->size == size) {
        struct type *target = types ? type_complete(types, type)->target : NULL;
        leaves->count++;
        leaves->is_mixed |= target && leaves->target && target != leaves->target;
        leaves->target = target ? target : leaves->target;
    }
}

struct value value_loaded_from(struct types *types, struct typed_place place) {
    struct leaves leaves = {0};
    if (place.type)
        find_leaves(types, place.type, place.offset, sizeof(uint64_t), &leaves, 0);
    return leaves.is_mixed ? value_unknown : value_pointer_to(leaves.target, 0);
}

static bool fits_exactly(const struct member *member, uint64_t offset, uint64_t size) {
    struct leaves leaves = {0};
    if (member_holds(member, offset) && !member->bits)
        find_leaves(NULL, member->type, offset - member->offset, size, &leaves, 0);
    return leaves.count;
}

bool place_touches(struct typed_place place, uint64_t size, const struct member *member) {
    if (!member_holds(member, place.offset))
        return place.is_exact && member->offset - place.offset < size && member->size;
    if (fits_exactly(member, place.offset, size))
        return true;
    VECTOR_FOR_EACH (other, &place.type->members)
        if (fits_exactly(other, place.offset, size))
            return false;
    return true;
}
