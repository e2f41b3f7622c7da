#include "profile/merge.h"

struct merger {
    struct profile *into;
    const struct names *foreign_names; // null when both sides use the same names
    struct name *translations;         // by foreign id; zero until needed
    uint64_t weight;
    uint64_t conflicts;
};

static struct name translate(struct merger *merger, struct name name) {
    if (!merger->foreign_names)
        return name;
    struct name *known = &merger->translations[name.id];
    if (!known->id)
        *known = names_intern(&merger->into->names, names_string(merger->foreign_names, name));
    return *known;
}

static void add_weighted(const struct merger *merger, uint64_t *sum, uint64_t count) {
    *sum = saturating_add(*sum, saturating_multiply(count, merger->weight));
}

static void merge_counts(struct merger *merger, struct name_counts *into,
                         const struct name_counts *from) {
    VECTOR_FOR_EACH (entry, from)
        name_counts_add(into, translate(merger, entry->name),
                        saturating_multiply(entry->count, merger->weight));
}

// Whether `from` is to be added. A record without a checksum yields to any that has one.
static bool settle_checksum(struct merger *merger, struct samples *into,
                            const struct samples *from) {
    if (into->checksum == from->checksum)
        return true;
    merger->conflicts += into->checksum && from->checksum;
    if (into->checksum > from->checksum)
        return false;
    samples_clear(into);
    into->attributes = 0;
    into->checksum = from->checksum;
    return true;
}

static void merge_samples(struct merger *merger, struct samples *into, const struct samples *from) {
    if (merger->foreign_names && !settle_checksum(merger, into, from))
        return;
    into->checksum = max_u64(into->checksum, from->checksum);
    into->attributes |= from->attributes;
    add_weighted(merger, &into->total, from->total);
    add_weighted(merger, &into->head, from->head);
    VECTOR_RESERVE(&into->lines, from->lines.count);
    VECTOR_FOR_EACH (line, &from->lines) {
        struct body_line *sum = samples_line(into, line->at);
        add_weighted(merger, &sum->count, line->count);
        merge_counts(merger, &sum->targets, &line->targets);
    }
    VECTOR_FOR_EACH (site, &from->vtable_sites)
        merge_counts(merger, samples_vtables(into, site->at), &site->vtables);
    VECTOR_FOR_EACH (inlinee, &from->inlinees) {
        struct name callee = translate(merger, inlinee->samples->name);
        merge_samples(merger, samples_inlinee(merger->into, into, inlinee->at, callee),
                      inlinee->samples);
    }
}

void samples_merge(struct profile *profile, struct samples *into, const struct samples *from) {
    merge_samples(&(struct merger){.into = profile, .weight = 1}, into, from);
}

static void merge_roots(struct merger *merger, const struct profile *from) {
    SCOPED(vector_deinit) VECTOR(struct context_frame) frames = {0};
    VECTOR_FOR_EACH (root, &from->roots) {
        frames.count = 0;
        for (size_t i = 0; i < root->context.depth; i++) {
            struct context_frame frame = root->context.frames[i];
            frame.function = translate(merger, frame.function);
            VECTOR_PUSH(&frames, frame);
        }
        struct context context = {frames.items, frames.count};
        merge_samples(merger, profile_context(merger->into, context), root->samples);
    }
}

static void merge_symbols(struct merger *merger, const struct profile *from) {
    struct profile *into = merger->into;
    if (!from->symbols.count)
        return;
    size_t most_names = names_limit(&into->names) + from->symbols.count;
    SCOPED(freep) bool *listed = xcalloc(most_names, sizeof(bool));
    VECTOR_FOR_EACH (symbol, &into->symbols)
        listed[symbol->id] = true;
    VECTOR_FOR_EACH (symbol, &from->symbols) {
        struct name name = translate(merger, *symbol);
        if (!listed[name.id])
            VECTOR_PUSH(&into->symbols, name);
        listed[name.id] = true;
    }
}

static void merge_table(struct merger *merger, const struct schema *schema, struct table *into,
                        const struct table *from) {
    SCOPED(freep) void *row = xmalloc(schema->row_size);
    for (size_t i = 0; i < from->count; i++) {
        memcpy(row, from->rows + i * schema->row_size, schema->row_size);
        for (size_t c = 0; c < schema->column_count; c++) {
            const struct column *column = &schema->columns[c];
            uint64_t value = column_get(column, row);
            if (column->type == COLUMN_NAME)
                column_set(column, row, translate(merger, (struct name){value}).id);
            else if (column->role == COLUMN_SUM)
                column_set(column, row, saturating_multiply(value, merger->weight));
        }
        table_add(into, schema, row);
    }
}

static struct error *check_trait(bool into, bool from, const char *what) {
    if (into == from)
        return NULL;
    return error_hint(error_new("a profile %s %s cannot be added to one %s them",
                                from ? "with" : "without", what, into ? "with" : "without"),
                      "make all the profiles from the same kind of build, with the same options");
}

struct error *profile_check_addable(const struct profile *into, const struct profile *from) {
    const struct profile_traits *sum = &into->traits, *added = &from->traits;
    if (!into->roots.count || !from->roots.count)
        return NULL;
    TRY(check_trait(sum->full_contexts, added->full_contexts, "calling contexts"));
    TRY(check_trait(sum->probes, added->probes, "pseudo-probes"));
    TRY(check_trait(sum->flow_sensitive, added->flow_sensitive, "flow-sensitive discriminators"));
    return check_trait(sum->md5_names, added->md5_names, "MD5 names");
}

static void merge_traits(struct profile *into, const struct profile *from) {
    if (!from->roots.count)
        return;
    if (!into->roots.count)
        into->traits = from->traits;
    into->traits.preinlined |= from->traits.preinlined;
    into->traits.partial |= from->traits.partial;
    into->traits.unique_suffixes |= from->traits.unique_suffixes;
}

struct error *profile_merge(struct profile *into, const struct profile *from, uint64_t weight,
                            uint64_t *conflicts) {
    TRY(profile_check_addable(into, from));
    merge_traits(into, from);
    SCOPED(freep) struct name *translations =
        xcalloc(names_limit(&from->names), sizeof(struct name));
    struct merger merger = {into, &from->names, translations, weight, 0};
    merge_roots(&merger, from);
    merge_symbols(&merger, from);
    for (size_t id = 0; id < TABLE_ID_COUNT; id++)
        merge_table(&merger, table_schemas[id], &into->tables.by_id[id], &from->tables.by_id[id]);
    if (conflicts)
        *conflicts += merger.conflicts;
    return NULL;
}
