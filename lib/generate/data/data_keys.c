#include "generate/data/data_keys.h"

#include "profile/object_key.h"
#include "support/io/path.h"

enum { LONGEST_QUOTATION = 40 };

// Counts strings.
struct string_counts {
    struct names names;
    struct u64_map counts; // by id
};

static uint64_t *string_count(struct string_counts *string_counts, struct text text) {
    return u64_map_slot(&string_counts->counts, names_intern_text(&string_counts->names, text).id);
}

static void string_counts_deinit(struct string_counts *string_counts) {
    names_deinit(&string_counts->names);
    u64_map_deinit(&string_counts->counts);
}

static void count_path_endings(struct string_counts *endings, const struct variables *variables) {
    SCOPED(string_counts_deinit) struct string_counts paths = {0};
    VECTOR_FOR_EACH (path, &variables->unit_paths)
        if ((*string_count(&paths, text_from(*path)))++ == 0)
            for (const char *ending = *path; ending; ending = path_shorten(ending))
                ++*string_count(endings, text_from(ending));
}

// The shortest ending that no other unit has. Unlike the whole path, it survives moving the tree.
static const char *distinct_ending(struct string_counts *endings, const char *path) {
    for (const char *shorter; path && (shorter = path_shorten(path)); path = shorter)
        if (*string_count(endings, text_from(shorter)) > 1)
            break;
    return path;
}

static void add_named_objects(struct data_keys *keys) {
    SCOPED(string_counts_deinit) struct string_counts endings = {0}, stems = {0};
    SCOPED(buffer_deinit) struct buffer key = {0};
    count_path_endings(&endings, &keys->objects.variables);
    VECTOR_FOR_EACH (object, &keys->objects.named) {
        object->unit = distinct_ending(&endings, object->unit);
        struct text stem = symbol_stem(text_from(object->symbol));
        ++*string_count(&stems, object_key_of_symbol(&key, object->unit, stem));
    }

    struct names *names = &keys->profile->names;
    VECTOR_FOR_EACH (object, &keys->objects.named) {
        struct text symbol = symbol_stem(text_from(object->symbol));
        if (*string_count(&stems, object_key_of_symbol(&key, object->unit, symbol)) > 1)
            symbol = symbol_undecorated(text_from(object->symbol));
        struct keyed_object keyed = {
            .key = names_intern_text(names, object_key_of_symbol(&key, object->unit, symbol)),
            .address = object->address,
            .region = object->region,
        };
        VECTOR_PUSH(&keys->named, keyed);
        TABLE_ADD(&keys->profile->tables, objects, .object = keyed.key,
                  .name = names_intern_text(names, symbol),
                  .unit = names_intern(names, object->unit ? object->unit : ""),
                  .kind = object->unit ? OBJECT_STATIC : OBJECT_GLOBAL, .region = object->region,
                  .size = object->size);
    }
}

static void mark_ambiguous(struct data_keys *keys) {
    SCOPED(u64_map_deinit) struct u64_map uses = {0};
    VECTOR_FOR_EACH (object, &keys->named)
        ++*u64_map_slot(&uses, object->key.id);
    VECTOR_FOR_EACH (object, &keys->named)
        object->is_ambiguous = *u64_map_slot(&uses, object->key.id) > 1;
}

void data_keys_init(struct data_keys *keys, struct binary *binary, struct profile *profile) {
    *keys = (struct data_keys){.profile = profile};
    data_objects_read(&keys->objects, binary);
    add_named_objects(keys);
    mark_ambiguous(keys);
}

void data_keys_deinit(struct data_keys *keys) {
    data_objects_deinit(&keys->objects);
    vector_deinit(&keys->named);
}

// The start of a literal, as C would spell it.
static void quote(struct buffer *out, struct text bytes) {
    size_t length = bytes.size - !bytes.data[bytes.size - 1];
    buffer_put_u8(out, '"');
    for (size_t i = 0; i < min_u64(length, LONGEST_QUOTATION); i++) {
        unsigned char c = bytes.data[i];
        if (c == '\n')
            buffer_put_string(out, "\\n");
        else if (c < ' ' || c > '~')
            buffer_printf(out, "\\%03o", c);
        else
            buffer_printf(out, c == '"' || c == '\\' ? "\\%c" : "%c", c);
    }
    buffer_put_string(out, length > LONGEST_QUOTATION ? "\"..." : "\"");
}

struct keyed_object data_keys_at(struct data_keys *keys, uint64_t address) {
    size_t index;
    if (data_objects_find_named(&keys->objects, address, &index))
        return keys->named.items[index];

    struct data_object object = data_objects_unnamed_at(&keys->objects, address);
    SCOPED(buffer_deinit) struct buffer key = {0}, description = {0};
    if (object.section) {
        object_key_of_section(&key, object.section);
        object_key_of_section(&description, object.section);
    } else {
        object_key_of_literal(&key, object.literal);
        quote(&description, object.literal);
    }
    struct names *names = &keys->profile->names;
    struct keyed_object keyed = {
        .key = names_intern_text(names, buffer_text(&key)),
        .address = object.address,
        .region = object.region,
    };
    TABLE_ADD(&keys->profile->tables, objects, .object = keyed.key,
              .name = names_intern_text(names, buffer_text(&description)),
              .kind = object.section ? OBJECT_UNNAMED : OBJECT_LITERAL, .region = object.region,
              .size = object.size);
    return keyed;
}
