// Writes a profile in LLVM's binary formats, which sections.h describes.
//
// Records refer to names by index, so a first walk over the profile collects and sorts the names,
// and a second writes the records. Each is its total, its lines with their call targets, and then
// the records of its inlined calls. Everything is written in sorted order, so equal profiles give
// equal bytes, whichever thread met a name first.
#include "profile/format/binary.h"
#include "profile/format/sections.h"
#include "profile/format/table_codec.h"
#include "profile/summary.h"

#include <assert.h>

struct binary_writer {
    const struct profile *profile;
    const struct write_options *options;
    struct profile_order order;
    struct name_numbering names;

    // These follow order.roots.
    size_t *by_context;        // its indices, sorted by context
    uint64_t *context_numbers; // where each is in `by_context`
    uint64_t *offsets;         // of each record in the function section

    uint64_t record_count;
    struct table vtables;
};

static void number_names(struct binary_writer *writer, const struct samples *samples) {
    numbering_add(&writer->names, samples->name);
    VECTOR_FOR_EACH (line, &samples->lines)
        VECTOR_FOR_EACH (target, &line->targets)
            numbering_add(&writer->names, target->name);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        number_names(writer, inlinee->samples);
    if (writer->options->llvm_vtables)
        VECTOR_FOR_EACH (site, &samples->vtable_sites)
            VECTOR_FOR_EACH (vtable, &site->vtables)
                numbering_add(&writer->names, vtable->name);
}

static int compare_root_contexts(const void *a, const void *b, void *context) {
    const struct profile_order *order = context;
    return order_contexts(order, order->roots.items[*(const size_t *)a].context,
                          order->roots.items[*(const size_t *)b].context);
}

static void writer_prepare(struct binary_writer *writer) {
    writer->order = profile_order_of(writer->profile);
    writer->names = numbering_begin(&writer->order);
    VECTOR_FOR_EACH (root, &writer->order.roots) {
        for (size_t i = 0; i < root->context.depth; i++)
            numbering_add(&writer->names, root->context.frames[i].function);
        number_names(writer, root->samples);
    }
    numbering_seal(&writer->names, &writer->order);

    size_t count = writer->order.roots.count;
    writer->by_context = xcalloc(count, sizeof(size_t));
    writer->context_numbers = xcalloc(count, sizeof(uint64_t));
    writer->offsets = xcalloc(count, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++)
        writer->by_context[i] = i;
    if (writer->profile->traits.full_contexts)
        qsort_r(writer->by_context, count, sizeof(size_t), compare_root_contexts, &writer->order);
    for (size_t i = 0; i < count; i++)
        writer->context_numbers[writer->by_context[i]] = i;
}

static void writer_deinit(struct binary_writer *writer) {
    profile_order_deinit(&writer->order);
    numbering_deinit(&writer->names);
    free(writer->by_context);
    free(writer->context_numbers);
    free(writer->offsets);
    table_deinit(&writer->vtables);
}

static void put_name(const struct binary_writer *writer, struct name name, struct buffer *out) {
    uint32_t index = writer->names.numbers[name.id];
    // The first walk must have met every name that the second does.
    assert(index < writer->names.names.count && name_equal(writer->names.names.items[index], name));
    buffer_put_uleb(out, index);
}

static void put_root_key(const struct binary_writer *writer, size_t root, struct buffer *out) {
    if (writer->profile->traits.full_contexts)
        buffer_put_uleb(out, writer->context_numbers[root]);
    else
        put_name(writer, writer->order.roots.items[root].samples->name, out);
}

static void put_location(struct location at, struct buffer *out) {
    buffer_put_uleb(out, at.line);
    buffer_put_uleb(out, at.discriminator);
}

// Releases `counts`.
static void put_name_counts(const struct binary_writer *writer, struct name_counts counts,
                            struct buffer *out) {
    buffer_put_uleb(out, counts.count);
    VECTOR_FOR_EACH (entry, &counts) {
        put_name(writer, entry->name, out);
        buffer_put_uleb(out, entry->count);
    }
    vector_deinit(&counts);
}

static void note_vtables(struct binary_writer *writer, const struct samples *samples) {
    VECTOR_FOR_EACH (site, &samples->vtable_sites)
        VECTOR_FOR_EACH (vtable, &site->vtables)
            table_add(&writer->vtables, &vtables_schema,
                      &(struct vtable_row){writer->record_count, samples->name, site->at.line,
                                           site->at.discriminator, vtable->name, vtable->count});
    writer->record_count++;
}

static void put_body(struct binary_writer *writer, const struct samples *samples,
                     struct buffer *out) {
    note_vtables(writer, samples);
    buffer_put_uleb(out, samples->total);
    buffer_put_uleb(out, samples->lines.count);
    VECTOR_FOR_EACH (line, &samples->lines) {
        put_location(line->at, out);
        buffer_put_uleb(out, line->count);
        put_name_counts(writer, order_by_count(&writer->order, &line->targets), out);
    }
    SCOPED(vector_deinit) struct inlinee_list inlinees = order_inlinees(&writer->order, samples);
    buffer_put_uleb(out, inlinees.count);
    VECTOR_FOR_EACH (inlinee, &inlinees) {
        put_location(inlinee->at, out);
        put_name(writer, inlinee->samples->name, out);
        put_body(writer, inlinee->samples, out);
    }
    if (!writer->options->llvm_vtables)
        return;
    buffer_put_uleb(out, samples->vtable_sites.count);
    VECTOR_FOR_EACH (site, &samples->vtable_sites) {
        put_location(site->at, out);
        put_name_counts(writer, order_by_name(&writer->order, &site->vtables), out);
    }
}

static struct new_section functions_section(struct binary_writer *writer) {
    struct new_section section = {.type = SECTION_FUNC_PROFILES};
    for (size_t i = 0; i < writer->order.roots.count; i++) {
        const struct samples *samples = writer->order.roots.items[i].samples;
        writer->offsets[i] = section.bytes.count;
        buffer_put_uleb(&section.bytes, samples->head);
        put_root_key(writer, i, &section.bytes);
        put_body(writer, samples, &section.bytes);
    }
    return section;
}

static struct new_section summary_section(const struct binary_writer *writer) {
    const struct profile_traits *traits = &writer->profile->traits;
    struct new_section section = {
        .type = SECTION_SUMMARY,
        .flags = traits->partial * SUMMARY_PARTIAL | traits->full_contexts * SUMMARY_FULL_CONTEXTS |
                 traits->flow_sensitive * SUMMARY_FLOW_SENSITIVE |
                 traits->preinlined * SUMMARY_PREINLINED |
                 writer->options->llvm_vtables * SUMMARY_VTABLES,
    };
    struct summary summary = summary_of(writer->profile);
    const uint64_t fields[] = {summary.total, summary.most_count, summary.most_head,
                               summary.lines, summary.functions,  SUMMARY_ENTRY_COUNT};
    for (size_t i = 0; i < ARRAY_COUNT(fields); i++)
        buffer_put_uleb(&section.bytes, fields[i]);
    for (size_t i = 0; i < SUMMARY_ENTRY_COUNT; i++) {
        buffer_put_uleb(&section.bytes, summary.entries[i].cutoff);
        buffer_put_uleb(&section.bytes, summary.entries[i].least_count);
        buffer_put_uleb(&section.bytes, summary.entries[i].lines);
    }
    return section;
}

static struct new_section names_section(const struct binary_writer *writer) {
    const struct profile_traits *traits = &writer->profile->traits;
    bool as_md5 = writer->options->md5_names || traits->md5_names;
    struct new_section section = {
        .type = SECTION_NAME_TABLE,
        .flags = as_md5 * (NAMES_MD5 | NAMES_FIXED_WIDTH) |
                 traits->unique_suffixes * NAMES_UNIQUE_SUFFIXES,
    };
    buffer_put_uleb(&section.bytes, writer->names.names.count);
    VECTOR_FOR_EACH (name, &writer->names.names) {
        struct text text = text_from(names_string(&writer->profile->names, *name));
        uint64_t guid;
        // Without this flag, clang strips the suffix from its own names and matches none of these.
        if (strstr(text.data, ".__uniq."))
            section.flags |= NAMES_UNIQUE_SUFFIXES;
        if (!as_md5)
            buffer_put(&section.bytes, text.data, text.size + 1);
        else if (traits->md5_names && text_to_decimal(text, &guid))
            buffer_put_u64(&section.bytes, guid);
        else
            buffer_put_u64(&section.bytes, guid_of(text));
    }
    return section;
}

static struct new_section contexts_section(const struct binary_writer *writer) {
    struct new_section section = {.type = SECTION_CS_NAME_TABLE};
    size_t count = writer->profile->traits.full_contexts ? writer->order.roots.count : 0;
    buffer_put_uleb(&section.bytes, count);
    for (size_t i = 0; i < count; i++) {
        struct context context = writer->order.roots.items[writer->by_context[i]].context;
        buffer_put_uleb(&section.bytes, context.depth);
        for (size_t depth = 0; depth < context.depth; depth++) {
            put_name(writer, context.frames[depth].function, &section.bytes);
            put_location(context.frames[depth].call, &section.bytes);
        }
    }
    return section;
}

static struct new_section offsets_section(const struct binary_writer *writer) {
    struct new_section section = {
        .type = SECTION_FUNC_OFFSET_TABLE,
        .flags = writer->profile->traits.full_contexts * OFFSETS_BY_CONTEXT,
    };
    buffer_put_uleb(&section.bytes, writer->order.roots.count);
    for (size_t i = 0; i < writer->order.roots.count; i++) {
        put_root_key(writer, writer->by_context[i], &section.bytes);
        buffer_put_uleb(&section.bytes, writer->offsets[writer->by_context[i]]);
    }
    return section;
}

static struct new_section symbols_section(const struct binary_writer *writer) {
    struct new_section section = {.type = SECTION_SYMBOL_LIST};
    SCOPED(numbering_deinit) struct name_numbering symbols = numbering_begin(&writer->order);
    VECTOR_FOR_EACH (symbol, &writer->profile->symbols)
        numbering_add(&symbols, *symbol);
    numbering_seal(&symbols, &writer->order);
    VECTOR_FOR_EACH (symbol, &symbols.names) {
        const char *string = names_string(&writer->profile->names, *symbol);
        buffer_put(&section.bytes, string, strlen(string) + 1);
    }
    return section;
}

static void put_metadata(const struct binary_writer *writer, const struct samples *samples,
                         struct new_section *section) {
    if (section->flags & METADATA_CHECKSUMS)
        buffer_put_uleb(&section->bytes, samples->checksum);
    if (section->flags & METADATA_ATTRIBUTES)
        buffer_put_uleb(&section->bytes, samples->attributes);
    if (writer->profile->traits.full_contexts)
        return;
    SCOPED(vector_deinit) struct inlinee_list inlinees = order_inlinees(&writer->order, samples);
    buffer_put_uleb(&section->bytes, inlinees.count);
    VECTOR_FOR_EACH (inlinee, &inlinees) {
        put_location(inlinee->at, &section->bytes);
        put_name(writer, inlinee->samples->name, &section->bytes);
        put_metadata(writer, inlinee->samples, section);
    }
}

static struct new_section metadata_section(const struct binary_writer *writer) {
    const struct profile_traits *traits = &writer->profile->traits;
    struct new_section section = {
        .type = SECTION_FUNC_METADATA,
        .flags = traits->probes * METADATA_CHECKSUMS |
                 (traits->full_contexts || traits->preinlined) * METADATA_ATTRIBUTES,
    };
    for (size_t i = 0; section.flags && i < writer->order.roots.count; i++) {
        put_root_key(writer, i, &section.bytes);
        put_metadata(writer, writer->order.roots.items[i].samples, &section);
    }
    return section;
}

static void add_table(const struct binary_writer *writer, const struct table *table,
                      const struct schema *schema, struct new_sections *sections) {
    if (!table->count || writer->options->omit_tables)
        return;
    struct new_section *section = VECTOR_APPEND(sections);
    section->type = SECTION_HEARTH_TABLE;
    table_encode(table, schema, &writer->profile->names, &writer->order, &section->bytes);
}

static void add_plan(struct text plan, struct new_sections *sections) {
    if (!plan.size)
        return;
    struct new_section *section = VECTOR_APPEND(sections);
    section->type = SECTION_HEARTH_PLAN;
    buffer_put(&section->bytes, plan.data, plan.size);
}

static struct error *encode_extbinary(struct binary_writer *writer, struct buffer *out) {
    SCOPED(new_sections_deinit) struct new_sections sections = {0};
    struct new_section functions = functions_section(writer);
    VECTOR_PUSH(&sections, summary_section(writer));
    VECTOR_PUSH(&sections, names_section(writer));
    VECTOR_PUSH(&sections, contexts_section(writer));
    VECTOR_PUSH(&sections, offsets_section(writer));
    VECTOR_PUSH(&sections, functions);
    VECTOR_PUSH(&sections, symbols_section(writer));
    VECTOR_PUSH(&sections, metadata_section(writer));
    for (size_t id = 0; id < TABLE_ID_COUNT; id++)
        add_table(writer, &writer->profile->tables.by_id[id], table_schemas[id], &sections);
    add_table(writer, &writer->vtables, &vtables_schema, &sections);
    add_plan(writer->options->plan, &sections);
    if (writer->options->plan.size)
        VECTOR_PUSH(&sections, (struct new_section){.type = SECTION_HEARTH_CHECKSUM});
    return sections_encode(&sections, writer->options->compress, out);
}

static struct error *encode_plain(struct binary_writer *writer, struct buffer *out) {
    const struct profile_traits *traits = &writer->profile->traits;
    if (traits->full_contexts || traits->probes || traits->md5_names)
        return error_hint(error_new("the plain binary format cannot hold calling contexts, "
                                    "pseudo-probes or MD5 names"),
                          "write extbinary or text");
    buffer_put_uleb(out, MAGIC_BINARY);
    buffer_put_uleb(out, LLVM_FORMAT_VERSION);
    struct new_section parts[] = {summary_section(writer), names_section(writer),
                                  functions_section(writer)};
    for (size_t i = 0; i < ARRAY_COUNT(parts); i++) {
        buffer_put(out, parts[i].bytes.items, parts[i].bytes.count);
        buffer_deinit(&parts[i].bytes);
    }
    return NULL;
}

struct error *binary_profile_encode(const struct profile *profile,
                                    const struct write_options *options, struct buffer *out) {
    const struct write_options plain = {.format = PROFILE_BINARY};
    bool is_plain = options->format == PROFILE_BINARY;
    SCOPED(writer_deinit) struct binary_writer writer = {.profile = profile,
                                                         .options = is_plain ? &plain : options};
    writer_prepare(&writer);
    return is_plain ? encode_plain(&writer, out) : encode_extbinary(&writer, out);
}
