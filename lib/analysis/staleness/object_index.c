#include "analysis/staleness/object_index.h"

#include "binary/types/paths.h"
#include "generate/data/data_keys.h"

struct found_object {
    uint64_t address, size;
    const char *symbol; // or null
    bool is_resized;
};

DEFINE_MAP(found_objects, struct name, struct found_object, name_hash, name_equal);

struct object_index {
    struct profile scratch; // holds the binary's keys
    struct data_keys keys;
    struct types types;
    struct found_objects found; // by the profile's names
};

static void add_object(struct object_index *index, const struct profile *profile, struct name key,
                       const struct data_object *object) {
    struct text text = text_from(names_string(&index->scratch.names, key));
    struct name known = names_find(&profile->names, text);
    if (known.id)
        *found_objects_slot(&index->found, known) =
            (struct found_object){object->address, object->size, object->symbol, false};
}

static void mark_resized(struct object_index *index, const struct profile *profile) {
    TABLE_FOR_EACH (object, &profile->tables, objects) {
        struct found_object *found = found_objects_find(&index->found, object->object);
        if (found && found->symbol)
            found->is_resized = found->size != object->size;
    }
}

struct object_index *object_index_new(struct binary *binary, const struct profile *profile) {
    struct object_index *index = xcalloc(1, sizeof(*index));
    if (!TABLE_COUNT(&profile->tables, accesses))
        return index;
    struct data_keys *keys = &index->keys;
    index->types.binary = binary;
    data_keys_init(keys, binary, &index->scratch);
    for (size_t i = 0; i < keys->named.count; i++)
        add_object(index, profile, keys->named.items[i].key, &keys->objects.named.items[i]);
    VECTOR_FOR_EACH (literal, &keys->objects.literals)
        add_object(index, profile, data_keys_at(keys, literal->address).key, literal);
    mark_resized(index, profile);

    struct build_id_hex hex = build_id_format(&binary_info(binary)->build_id);
    struct name build = names_find(&profile->names, text_from(hex.string));
    TABLE_FOR_EACH (placement, &profile->tables, placements)
        if (build.id && name_equal(placement->build_id, build))
            found_objects_slot(&index->found, placement->object)->address = placement->address;
    return index;
}

void object_index_free(struct object_index *index) {
    if (!index)
        return;
    types_deinit(&index->types);
    data_keys_deinit(&index->keys);
    profile_deinit(&index->scratch);
    found_objects_deinit(&index->found);
    free(index);
}

bool object_index_address(const struct object_index *index, struct name object, uint64_t *address) {
    const struct found_object *found = found_objects_find(&index->found, object);
    if (found)
        *address = found->address;
    return found;
}

bool object_index_is_resized(const struct object_index *index, struct name object) {
    const struct found_object *found = found_objects_find(&index->found, object);
    return found && found->is_resized;
}

char *object_index_field(struct object_index *index, const struct access_row *access) {
    const struct found_object *found = found_objects_find(&index->found, access->object);
    if (!found || !found->symbol || found->is_resized)
        return NULL;
    const struct variable *variable =
        variables_find(&index->keys.objects.variables, found->address, found->symbol);
    struct type *type = type_of_variable(&index->types, variable, found->size);
    if (!type)
        return NULL;

    SCOPED(buffer_deinit) struct buffer first = {0}, last = {0};
    uint64_t last_offset = saturating_add(access->offset, max_u64(access->size, 1) - 1);
    type_put_path(&index->types, (struct typed_place){type, access->offset, true}, access->size,
                  &first);
    type_put_path(&index->types,
                  (struct typed_place){type, min_u64(last_offset, found->size - 1), true},
                  access->size, &last);
    if (!last.count || text_equal(buffer_text(&first), buffer_text(&last)))
        return xasprintf("%s%s", variable->name, buffer_string(&first));
    return xasprintf("%s%s to %s", variable->name, buffer_string(&first), buffer_string(&last));
}
