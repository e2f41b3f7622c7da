#include "binary/types/paths.h"

#include <ctype.h>
#include <inttypes.h>

static bool is_reserved(const char *name) {
    return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

// Members overlap in a union, and among bit-fields.
static const struct member *best_member(struct typed_place place, uint64_t size) {
    const struct member *best = NULL;
    VECTOR_FOR_EACH (member, &place.type->members)
        if (member_holds(member, place.offset) && place_touches(place, size, member) &&
            (!best || (member->size == size && best->size != size)))
            best = member;
    return best;
}

void type_put_path(struct types *types, struct typed_place place, uint64_t size,
                   struct buffer *path) {
    for (int depth = 0; depth < TYPE_MOST_DEPTH; depth++) {
        if (type_complete(types, place.type)->kind == TYPE_ARRAY) {
            place.type = place.type->element;
            if (place.is_exact)
                buffer_printf(path, "[%" PRIu64 "]", place.offset / place.type->size);
            else
                buffer_put_string(path, "[]");
            place.offset %= place.type->size;
            continue;
        }
        const struct member *member = best_member(place, size);
        if (!member)
            return;
        if (!is_reserved(member->name))
            buffer_printf(path, ".%s", member->name);
        place.type = member->type;
        place.offset -= member->offset;
    }
}
