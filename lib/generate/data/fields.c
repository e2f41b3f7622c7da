// Counts accesses by type and field.
#include "generate/data/typed.h"
#include "support/machine.h"

#include <inttypes.h>

// About as many accesses as the first level of cache is sure to remember.
enum { ACCESSES_IN_A_VISIT = 128 };

struct field_access {
    struct type *type;
    uint64_t offset;
    uint32_t size, is_exact;
};

struct heat {
    uint64_t accesses, reads, writes, on_heap;
};

DEFINE_BYTES_MAP(field_heats, struct field_access, struct heat);

static void count_access(struct typer *typer, struct field_heats *heats,
                         const struct traced_access *access, uint64_t count) {
    struct typed_place place = typer_place(typer, access);
    if (access->is_own)
        TABLE_ADD(&typer->profile->tables, typing, access->region, count, place.type ? count : 0,
                  place.type && type_has_members(place.type) ? count : 0);
    if (!place.type)
        return;
    struct heat *heat = field_heats_slot(
        heats, (struct field_access){place.type, place.offset, access->size, place.is_exact});
    count_add(&heat->accesses, count);
    count_add(&heat->reads, access->kind & ACCESS_READ ? count : 0);
    count_add(&heat->writes, access->kind & ACCESS_WRITE ? count : 0);
    count_add(&heat->on_heap, access->region == REGION_HEAP ? count : 0);
}

static void add_field(struct profile *profile, struct name type_name, const struct type *type,
                      const struct member *member, struct heat heat) {
    bool is_fixed = member->is_inherited || member->is_open_ended ||
                    text_starts_with(text_from(member->name), "_vptr");
    TABLE_ADD(&profile->tables, fields, type_name, type->size, member->offset, member->bit,
              names_intern(&profile->names, member->name),
              names_intern(&profile->names, member->declared), member->size, member->bits,
              member->alignment, is_fixed, heat.reads, heat.writes);
}

static void add_heats(struct typer *typer, const struct field_heats *heats) {
    struct profile *profile = typer->profile;
    SCOPED(u64_map_deinit) struct u64_map listed = {0};
    MAP_FOR_EACH (entry, heats) {
        struct type *type = entry->key.type;
        struct heat heat = entry->value;
        struct name name = names_intern(&profile->names, type->name);
        enum type_form form = type->kind == TYPE_STRUCT  ? FORM_STRUCT
                              : type->kind == TYPE_UNION ? FORM_UNION
                                                         : FORM_SCALAR;
        TABLE_ADD(&profile->tables, types, name, type->size, form, type->alignment, heat.accesses,
                  heat.reads, heat.writes, heat.on_heap);
        bool is_new = !(*u64_map_slot(&listed, (uintptr_t)type))++;
        struct typed_place place = {type, entry->key.offset, entry->key.is_exact};
        VECTOR_FOR_EACH (member, &type->members) {
            if (place_touches(place, entry->key.size, member))
                add_field(profile, name, type, member, heat);
            else if (is_new)
                add_field(profile, name, type, member, (struct heat){0});
        }
    }
}

struct touch {
    uint64_t object;
    const struct type *type;
    uint32_t offset, size;
};

DEFINE_VECTOR(touches, struct touch);

static int touch_compare(const void *left, const void *right) {
    const struct touch *a = left, *b = right;
    int order = COMPARE(a->object, b->object);
    order = order ? order : COMPARE((uintptr_t)a->type, (uintptr_t)b->type);
    return order ? order : COMPARE(a->offset, b->offset);
}

// The touches are of one object.
static void add_visit(struct profile *profile, const struct touch *first, const struct touch *end) {
    SCOPED(buffer_deinit) struct buffer offsets = {0};
    const struct touch *touch = first;
    uint64_t listed = UINT64_MAX;
    VECTOR_FOR_EACH (member, &first->type->members) {
        while (touch != end && touch->offset + touch->size <= member->offset)
            touch++;
        if (touch != end && member->offset != listed &&
            (touch->offset < member->offset || member_holds(member, touch->offset)))
            buffer_printf(&offsets, " %" PRIu64, listed = member->offset);
    }
    TABLE_ADD(&profile->tables, visits, names_intern(&profile->names, first->type->name),
              first->type->size, first->object % CACHE_LINE,
              names_intern_text(&profile->names, text_skip(buffer_text(&offsets), 1)), 1);
}

// An object that fits a quarter of a line has no order to improve.
static void add_visits(struct typer *typer, struct traced_accesses accesses) {
    SCOPED(vector_deinit) struct touches touches = {0};
    VECTOR_FOR_EACH (access, &accesses) {
        struct typed_place place =
            access->region == REGION_STACK ? (struct typed_place){0} : typer_place(typer, access);
        if (place.type && place.type->kind == TYPE_STRUCT && place.type->size > CACHE_LINE / 4 &&
            place.is_exact)
            VECTOR_PUSH(&touches, (struct touch){access->address - place.offset, place.type,
                                                 place.offset, access->size});
    }
    VECTOR_SORT(&touches, touch_compare);
    for (size_t first = 0, end = 0; first < touches.count; first = end) {
        while (end < touches.count && touches.items[end].object == touches.items[first].object &&
               touches.items[end].type == touches.items[first].type)
            end++;
        add_visit(typer->profile, touches.items + first, touches.items + end);
    }
}

void generate_fields(struct typer *typer) {
    const struct data_counts *counts = &typer->execution->data;
    SCOPED(field_heats_deinit) struct field_heats heats = {0};
    MAP_FOR_EACH (entry, &counts->traffic) {
        const struct traffic_key *key = &entry->key;
        count_access(typer, &heats,
                     &(struct traced_access){key->ip, 0, key->size, key->kind, key->region,
                                             .is_own = key->ip},
                     entry->value.count);
    }
    MAP_FOR_EACH (entry, &counts->accesses) {
        const struct access_key *key = &entry->key;
        count_access(typer, &heats,
                     &(struct traced_access){key->ip, key->address, key->size, key->kind,
                                             data_keys_at(typer->keys, key->address).region,
                                             key->ip != ADDRESS_EXTERNAL, true},
                     entry->value.count);
    }
    add_heats(typer, &heats);

    VECTOR_FOR_EACH (trace, &counts->traces.samples) {
        struct traced_accesses all = trace_accesses(&counts->traces, trace);
        for (size_t done = 0; trace->is_in_burst && done < all.count; done += ACCESSES_IN_A_VISIT)
            add_visits(typer,
                       (struct traced_accesses){all.items + done,
                                                min_u64(all.count - done, ACCESSES_IN_A_VISIT)});
    }
}
