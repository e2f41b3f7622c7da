#include "generate/data/data.h"

#include "generate/data/typed.h"

static struct name intern_or_empty(struct profile *profile, const char *string) {
    return names_intern(&profile->names, string ? string : "");
}

static void add_access(struct profile *profile, struct binary *binary,
                       const struct keyed_object *object, const struct access_key *access,
                       struct access_total total) {
    struct source_frame frame =
        accessing_frame(binary, access->ip, object->region == REGION_STATIC);
    TABLE_ADD(&profile->tables, accesses, .object = object->key,
              .offset = access->address - object->address, .size = access->size,
              .kind = access->kind, .process = access->process, .thread = access->thread,
              .function = intern_or_empty(profile, frame.function),
              .file = intern_or_empty(profile, frame.file), .line = frame.line,
              .count = total.count, .observations = total.observations);
    TABLE_ADD(&profile->tables, traffic, .region = object->region, .size = access->size,
              .kind = access->kind, .source = access->source, .process = access->process,
              .thread = access->thread, .count = total.count, .latency = total.latency);
}

static void warn_of_ambiguity(struct binary *binary, const char *key, struct warnings *warnings) {
    struct error *warning = error_new("%s: several statics are known as %s, and share its accesses",
                                      binary_info(binary)->path, key);
    warnings_add(warnings, error_hint(warning, "-g tells apart source files of the same name, "
                                               "which -gline-tables-only does not"));
}

static void add_accesses(struct data_keys *keys, const struct access_counts *accesses,
                         struct warnings *warnings) {
    struct profile *profile = keys->profile;
    struct binary *binary = keys->objects.binary;
    struct name build_id =
        names_intern(&profile->names, build_id_format(&binary_info(binary)->build_id).string);
    struct name ambiguous = {0};
    MAP_FOR_EACH (entry, accesses) {
        struct keyed_object object = data_keys_at(keys, entry->key.address);
        add_access(profile, binary, &object, &entry->key, entry->value);
        TABLE_ADD(&profile->tables, placements, .build_id = build_id, .object = object.key,
                  .address = object.address);
        if (object.is_ambiguous &&
            (!ambiguous.id || names_compare(&profile->names, object.key, ambiguous) < 0))
            ambiguous = object.key;
    }
    if (ambiguous.id)
        warn_of_ambiguity(binary, names_string(&profile->names, ambiguous), warnings);
}

static void add_pairs(struct data_keys *keys, const struct pair_counts *pairs) {
    MAP_FOR_EACH (entry, pairs) {
        struct name low = data_keys_at(keys, entry->key.low).key;
        struct name high = data_keys_at(keys, entry->key.high).key;
        int order = names_compare(&keys->profile->names, low, high);
        if (order)
            TABLE_ADD(&keys->profile->tables, pairs, .first = order < 0 ? low : high,
                      .second = order < 0 ? high : low, .count = entry->value);
    }
}

void generate_data(const struct execution *execution, bool with_types, struct warnings *warnings,
                   struct profile *profile) {
    const struct data_counts *counts = &execution->data;
    MAP_FOR_EACH (entry, &counts->traffic) {
        const struct traffic_key *key = &entry->key;
        TABLE_ADD(&profile->tables, traffic, .region = key->region, .size = key->size,
                  .kind = key->kind, .source = key->source, .process = key->process,
                  .thread = key->thread, .count = entry->value.count,
                  .latency = entry->value.latency);
    }
    if (!counts->accesses.count && !counts->traffic.count)
        return;
    SCOPED(data_keys_deinit) struct data_keys keys;
    data_keys_init(&keys, execution->binary, profile);
    add_accesses(&keys, &counts->accesses, warnings);
    add_pairs(&keys, &counts->pairs);
    if (!with_types)
        return;
    generate_heaps(execution, profile);

    SCOPED(typer_deinit) struct typer typer;
    typer_init(&typer, execution, &keys);
    generate_fields(&typer);
    generate_heap_accesses(&typer);
    generate_orders(&typer);
}
