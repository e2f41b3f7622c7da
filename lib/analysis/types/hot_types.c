#include "analysis/types/hot_types.h"

static uint64_t type_key(struct name type, uint64_t size) {
    return hash_combine(type.id, size);
}

static int type_compare(const void *left, const void *right, void *names) {
    const struct type_row *a = ((const struct hot_type *)left)->row;
    const struct type_row *b = ((const struct hot_type *)right)->row;
    int order = COMPARE(b->accesses, a->accesses);
    order = order ? order : names_compare(names, a->type, b->type);
    return order ? order : COMPARE(a->type_size, b->type_size);
}

static int field_compare(const void *left, const void *right, void *names) {
    const struct field_row *a = *(const struct field_row *const *)left;
    const struct field_row *b = *(const struct field_row *const *)right;
    int order = COMPARE(a->offset, b->offset);
    order = order ? order : COMPARE(a->bit, b->bit);
    order = order ? order : names_compare(names, a->name, b->name);
    return order ? order : names_compare(names, a->declared, b->declared);
}

// Compilers spell one type differently, so a merged profile may have a field twice.
static void join_fields(struct hot_type *type, struct arena *arena) {
    size_t kept = 0;
    VECTOR_FOR_EACH (entry, &type->fields) {
        const struct field_row *field = *entry, *last = kept ? type->fields.items[kept - 1] : NULL;
        if (!last || last->offset != field->offset || !name_equal(last->name, field->name)) {
            type->fields.items[kept++] = field;
            continue;
        }
        struct field_row *sum = arena_copy(arena, last, sizeof(*last));
        count_add(&sum->reads, field->reads);
        count_add(&sum->writes, field->writes);
        type->fields.items[kept - 1] = sum;
    }
    type->fields.count = kept;
}

static void add_typing(struct typing_row *sum, const struct typing_row *row) {
    count_add(&sum->accesses, row->accesses);
    count_add(&sum->typed, row->typed);
    count_add(&sum->in_fields, row->in_fields);
}

struct hot_types hot_types_of(const struct profile *profile) {
    struct hot_types types = {0};
    SCOPED(u64_map_deinit) struct u64_map indices = {0};
    TABLE_FOR_EACH (row, &profile->tables, types) {
        *u64_map_slot(&indices, type_key(row->type, row->type_size)) = types.count;
        VECTOR_APPEND(&types)->row = row;
        count_add(&types.typed, row->accesses);
    }
    const uint64_t *index;
    TABLE_FOR_EACH (row, &profile->tables, fields)
        if ((index = u64_map_find(&indices, type_key(row->type, row->type_size))))
            VECTOR_PUSH(&types.items[*index].fields, row);
    TABLE_FOR_EACH (row, &profile->tables, visits)
        if ((index = u64_map_find(&indices, type_key(row->type, row->type_size))))
            VECTOR_PUSH(&types.items[*index].visits, row);
    VECTOR_SORT_WITH(&types, type_compare, &profile->names);
    VECTOR_FOR_EACH (type, &types) {
        VECTOR_SORT_WITH(&type->fields, field_compare, &profile->names);
        join_fields(type, &types.arena);
    }

    TABLE_FOR_EACH (row, &profile->tables, typing) {
        add_typing(&types.own, row);
        if (row->region == REGION_HEAP)
            add_typing(&types.own_heap, row);
    }
    TABLE_FOR_EACH (row, &profile->tables, traffic)
        count_add(&types.accesses, row->count);
    return types;
}

void hot_types_deinit(struct hot_types *types) {
    VECTOR_FOR_EACH (type, types) {
        vector_deinit(&type->fields);
        vector_deinit(&type->visits);
    }
    arena_deinit(&types->arena);
    vector_deinit(types);
}
