#include "layout/memprof.h"

#include "analysis/sufficiency.h"
#include "layout/keys.h"
#include "layout/usage.h"

#include <inttypes.h>

// Statics of one name are one symbol to LLVM.
struct record {
    const char *name; // a symbol, or the key of a literal
    uint64_t accesses;
};

DEFINE_VECTOR(records, struct record);

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct record *)left)->name, ((const struct record *)right)->name);
}

static int hottest_first(const void *left, const void *right) {
    const struct record *a = left, *b = right;
    return a->accesses != b->accesses ? COMPARE(b->accesses, a->accesses) : by_name(a, b);
}

static void collect_records(const struct profile *profile, const struct usages *usages,
                            struct records *records) {
    SCOPED(u64_map_deinit) struct u64_map numbers = {0};
    TABLE_FOR_EACH (object, &profile->tables, objects) {
        struct name name = object->kind == OBJECT_LITERAL ? object->object : object->name;
        const struct usage *usage = usages_find(usages, profile, object->object);
        if (!usage || !name.id)
            continue;
        uint64_t *number = u64_map_slot(&numbers, name.id);
        if (!*number) {
            VECTOR_PUSH(records, (struct record){.name = names_string(&profile->names, name)});
            *number = records->count;
        }
        count_add(&records->items[*number - 1].accesses, usage->accesses);
    }
    VECTOR_SORT(records, hottest_first);
}

static void put_quoted(struct buffer *out, const char *string) {
    buffer_put_u8(out, '"');
    for (const unsigned char *c = (const unsigned char *)string; *c; c++)
        buffer_printf(out, *c < ' ' || *c == 0x7f || *c == '"' || *c == '\\' ? "\\x%02x" : "%c",
                      *c);
    buffer_put_u8(out, '"');
}

static void put_sampled(struct buffer *out, const struct record *record) {
    uint64_t hash;
    if (object_key_to_literal_hash(record->name, &hash)) {
        buffer_printf(out, "    - { Hash: %" PRIu64, hash);
    } else {
        buffer_put_string(out, "    - { Symbol: ");
        put_quoted(out, record->name);
    }
    buffer_printf(out, ", AccessCount: %" PRIu64 " }\n", record->accesses);
}

static void put_cold(struct buffer *out, const struct record *records, size_t count) {
    if (count)
        buffer_put_string(out, "  KnownColdSymbols:\n");
    for (size_t i = 0; i < count; i++) {
        buffer_put_string(out, "    - ");
        put_quoted(out, records[i].name);
        buffer_put_u8(out, '\n');
    }
}

static void warn_of_threads(const struct usages *usages, struct warnings *warnings) {
    VECTOR_FOR_EACH (usage, usages) {
        if (usage->owner && usage->writes) {
            warnings_add(warnings,
                         error_hint(error_new("LLVM packs hot data whichever threads write "
                                              "it, so it may create false sharing here"),
                                    "the plugin keeps such data apart; see hearth flags"));
            return;
        }
    }
}

struct error *memprof_write(const struct profile *profile, struct warnings *warnings,
                            struct buffer *out) {
    SCOPED(usages_deinit) struct usages usages = {0};
    SCOPED(vector_deinit) struct records records = {0};
    usages_collect(&usages, profile);
    collect_records(profile, &usages, &records);
    size_t sampled = VECTOR_BISECT(record, &records, record->accesses);
    if (!sampled)
        return error_hint(error_new("the profile has no accesses to named data or literals"),
                          "record with hearth record, perf mem record, or perf record --user-regs");

    buffer_put_string(out, "---\nDataAccessProfiles:\n  SampledRecords:\n");
    for (size_t i = 0; i < sampled; i++)
        put_sampled(out, &records.items[i]);
    if (profile_shows_cold_data(profile))
        put_cold(out, records.items + sampled, records.count - sampled);
    buffer_put_string(out, "...\n");

    usages_find_owners(&usages, profile);
    warn_of_threads(&usages, warnings);
    return NULL;
}
