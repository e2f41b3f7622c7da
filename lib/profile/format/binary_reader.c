// Reads LLVM's binary profile formats, which sections.h describes.
//
// Sections are read in the order of their headers, and later ones lean on earlier ones: the
// summary's flags say how records are keyed, and records give names by index in the name table.
// The whole profile is wanted, so the function offset table is not used.
//
// The file is not trusted. Any fault, such as an index out of range, sets the cursor's `overrun`.
// That stops every loop, and is checked once at the end of the section.
#include "profile/format/binary.h"
#include "profile/format/sections.h"
#include "profile/format/table_codec.h"

#include <inttypes.h>
#include <stdio.h>

struct binary_reader {
    struct profile *profile;
    uint64_t wanted;
    struct cursor bytes; // of the current section
    uint64_t flags;      // likewise
    bool llvm_vtables;
    struct name_list names;
    struct arena frames;
    VECTOR(struct context) contexts;
    VECTOR(struct samples *) records; // in the order of the file
    struct table vtables;
};

static void reader_deinit(struct binary_reader *reader) {
    vector_deinit(&reader->names);
    arena_deinit(&reader->frames);
    vector_deinit(&reader->contexts);
    vector_deinit(&reader->records);
    table_deinit(&reader->vtables);
}

static uint64_t read_number(struct binary_reader *reader) {
    return cursor_uleb(&reader->bytes);
}

// The length of a list, or 0 if that many items of at least `item_size` bytes cannot follow.
static uint64_t read_length(struct binary_reader *reader, size_t item_size) {
    uint64_t length = read_number(reader);
    return cursor_expect(&reader->bytes, length, item_size) ? length : 0;
}

static bool read_index(struct binary_reader *reader, size_t limit, uint64_t *index) {
    *index = read_number(reader);
    reader->bytes.overrun |= *index >= limit;
    return !reader->bytes.overrun;
}

static struct name read_name(struct binary_reader *reader) {
    uint64_t i;
    return read_index(reader, reader->names.count, &i) ? reader->names.items[i] : (struct name){0};
}

static struct location read_location(struct binary_reader *reader) {
    uint32_t line = read_number(reader);
    return (struct location){line, read_number(reader)};
}

static void add_number(struct binary_reader *reader, uint64_t *sum) {
    *sum = saturating_add(*sum, read_number(reader));
}

static void read_name_counts(struct binary_reader *reader, struct name_counts *counts) {
    for (uint64_t left = read_length(reader, 2); left; left--) {
        struct name name = read_name(reader);
        name_counts_add(counts, name, read_number(reader));
    }
}

static struct samples *read_root(struct binary_reader *reader) {
    uint64_t i;
    if (reader->profile->traits.full_contexts && read_index(reader, reader->contexts.count, &i))
        return profile_context(reader->profile, reader->contexts.items[i]);
    return profile_function(reader->profile, read_name(reader));
}

static struct samples *read_inlinee(struct binary_reader *reader, struct samples *caller,
                                    unsigned depth) {
    reader->bytes.overrun |= depth >= PROFILE_MOST_DEPTH;
    struct location at = read_location(reader);
    return samples_inlinee(reader->profile, caller, at, read_name(reader));
}

static void read_body(struct binary_reader *reader, struct samples *samples, unsigned depth) {
    VECTOR_PUSH(&reader->records, samples);
    add_number(reader, &samples->total);
    uint64_t left = read_length(reader, 4);
    VECTOR_RESERVE(&samples->lines, left);
    for (; left; left--) {
        struct body_line *line = samples_line(samples, read_location(reader));
        add_number(reader, &line->count);
        read_name_counts(reader, &line->targets);
    }
    for (left = read_length(reader, 6); left && !reader->bytes.overrun; left--)
        read_body(reader, read_inlinee(reader, samples, depth), depth + 1);
    for (left = reader->llvm_vtables ? read_length(reader, 3) : 0; left; left--)
        read_name_counts(reader, samples_vtables(samples, read_location(reader)));
}

static void read_functions(struct binary_reader *reader) {
    while (cursor_left(&reader->bytes)) {
        uint64_t head = read_number(reader);
        struct samples *samples = read_root(reader);
        samples->head = saturating_add(samples->head, head);
        read_body(reader, samples, 0);
    }
}

// The numbers follow from the functions, so only the flags are kept.
static void read_summary(struct binary_reader *reader) {
    enum { TOTALS = 5, FIELDS_PER_ENTRY = 3 };
    struct profile_traits *traits = &reader->profile->traits;
    traits->partial = reader->flags & SUMMARY_PARTIAL;
    traits->full_contexts = reader->flags & SUMMARY_FULL_CONTEXTS;
    traits->flow_sensitive = reader->flags & SUMMARY_FLOW_SENSITIVE;
    traits->preinlined = reader->flags & SUMMARY_PREINLINED;
    reader->llvm_vtables = reader->flags & SUMMARY_VTABLES;
    for (int i = 0; i < TOTALS; i++)
        read_number(reader);
    for (uint64_t left = read_length(reader, FIELDS_PER_ENTRY) * FIELDS_PER_ENTRY; left; left--)
        read_number(reader);
}

static struct name read_table_name(struct binary_reader *reader) {
    struct names *names = &reader->profile->names;
    if (!(reader->flags & NAMES_MD5))
        return names_intern_text(names, cursor_string(&reader->bytes));
    char digits[sizeof("18446744073709551615")];
    snprintf(digits, sizeof(digits), "%" PRIu64,
             reader->flags & NAMES_FIXED_WIDTH ? cursor_u64(&reader->bytes) : read_number(reader));
    return names_intern(names, digits);
}

static void read_names(struct binary_reader *reader) {
    struct profile_traits *traits = &reader->profile->traits;
    traits->md5_names = reader->flags & NAMES_MD5;
    traits->unique_suffixes = traits->md5_names && reader->flags & NAMES_UNIQUE_SUFFIXES;
    reader->names.count = 0;
    for (uint64_t left = read_length(reader, 1); left; left--)
        VECTOR_PUSH(&reader->names, read_table_name(reader));
}

static void read_contexts(struct binary_reader *reader) {
    for (uint64_t left = read_length(reader, 4); left; left--) {
        uint64_t depth = read_length(reader, 3);
        reader->bytes.overrun |= !depth || depth > PROFILE_MOST_DEPTH;
        if (reader->bytes.overrun)
            return;
        struct context_frame *frames = ARENA_ARRAY(&reader->frames, struct context_frame, depth);
        for (size_t i = 0; i < depth; i++) {
            frames[i].function = read_name(reader);
            frames[i].call = read_location(reader);
        }
        frames[depth - 1].call = (struct location){0};
        VECTOR_PUSH(&reader->contexts, (struct context){frames, depth});
    }
}

static void read_symbols(struct binary_reader *reader) {
    struct profile *profile = reader->profile;
    while (cursor_left(&reader->bytes))
        VECTOR_PUSH(&profile->symbols,
                    names_intern_text(&profile->names, cursor_string(&reader->bytes)));
}

static void read_record_metadata(struct binary_reader *reader, struct samples *samples,
                                 unsigned depth) {
    if (reader->flags & METADATA_CHECKSUMS)
        samples->checksum = read_number(reader);
    if (reader->flags & METADATA_ATTRIBUTES)
        samples->attributes = read_number(reader);
    uint64_t left = reader->profile->traits.full_contexts ? 0 : read_length(reader, 4);
    for (; left && !reader->bytes.overrun; left--)
        read_record_metadata(reader, read_inlinee(reader, samples, depth), depth + 1);
}

static void read_metadata(struct binary_reader *reader) {
    reader->profile->traits.probes = reader->flags & METADATA_CHECKSUMS;
    while (cursor_left(&reader->bytes))
        read_record_metadata(reader, read_root(reader), 0);
}

static struct error *read_table(struct binary_reader *reader) {
    struct profile *profile = reader->profile;
    struct text name;
    TRY(table_decode_name(&reader->bytes, &name));
    for (size_t id = 0; id < TABLE_ID_COUNT; id++)
        if (reader->wanted >> id & 1 && text_is(name, table_schemas[id]->name))
            return table_decode(&profile->tables.by_id[id], table_schemas[id], &profile->names,
                                &reader->bytes);
    if (reader->wanted & VTABLES_BIT && text_is(name, vtables_schema.name) && !reader->llvm_vtables)
        return table_decode(&reader->vtables, &vtables_schema, &profile->names, &reader->bytes);
    return NULL;
}

static struct error *attach_vtables(struct binary_reader *reader) {
    const struct vtable_row *rows = (const struct vtable_row *)reader->vtables.rows;
    for (size_t i = 0; i < reader->vtables.count; i++) {
        struct samples *samples;
        if (!(reader->wanted & FUNCTIONS_BIT))
            samples = profile_function(reader->profile, rows[i].function);
        else if (rows[i].record < reader->records.count)
            samples = reader->records.items[rows[i].record];
        else
            return error_damaged("table of vtables");
        struct location at = {rows[i].line, rows[i].discriminator};
        name_counts_add(samples_vtables(samples, at), rows[i].vtable, rows[i].count);
    }
    return NULL;
}

static const struct section_reader {
    enum section_type type;
    const char *description;
    void (*read)(struct binary_reader *reader);
} section_readers[] = {
    {SECTION_SUMMARY, "summary", read_summary},
    {SECTION_NAME_TABLE, "table of names", read_names},
    {SECTION_CS_NAME_TABLE, "table of contexts", read_contexts},
    {SECTION_FUNC_PROFILES, "list of functions", read_functions},
    {SECTION_SYMBOL_LIST, "list of symbols", read_symbols},
    {SECTION_FUNC_METADATA, "metadata", read_metadata},
};

static struct error *read_section(struct binary_reader *reader, struct stored_section *section) {
    const struct section_reader *known = NULL;
    for (size_t i = 0; i < ARRAY_COUNT(section_readers); i++)
        if (section_readers[i].type == section->type && reader->wanted & FUNCTIONS_BIT)
            known = &section_readers[i];
    if (!known && section->type != SECTION_HEARTH_TABLE)
        return NULL;

    SCOPED(buffer_deinit) struct buffer storage = {0};
    TRY(section_unpack(section, &storage));
    reader->bytes = section->bytes;
    reader->flags = section->flags;
    if (!known)
        return read_table(reader);
    if (reader->bytes.size)
        known->read(reader);
    return reader->bytes.overrun ? error_damaged(known->description) : NULL;
}

static struct error *read_extbinary(struct binary_reader *reader) {
    SCOPED(vector_deinit) struct stored_sections sections = {0};
    TRY(sections_decode(&reader->bytes, &sections));
    if (!sections_match_checksum(&sections))
        return error_hint(error_new("the profile is damaged: its checksum does not match"),
                          "copy the file again, or make it again with hearth convert");
    VECTOR_FOR_EACH (section, &sections)
        TRY(read_section(reader, section));
    return attach_vtables(reader);
}

static struct error *read_plain(struct binary_reader *reader) {
    if (!(reader->wanted & FUNCTIONS_BIT))
        return NULL;
    read_summary(reader);
    read_names(reader);
    read_functions(reader);
    return reader->bytes.overrun ? error_damaged("list of functions") : NULL;
}

bool binary_profile_recognise(struct text bytes) {
    struct cursor cursor = cursor_over(bytes.data, bytes.size);
    uint64_t magic = cursor_uleb(&cursor);
    return magic == MAGIC_EXTBINARY || magic == MAGIC_BINARY;
}

struct error *binary_profile_decode(struct profile *profile, struct text bytes, uint64_t wanted) {
    SCOPED(reader_deinit) struct binary_reader reader = {
        .profile = profile, .wanted = wanted, .bytes = cursor_over(bytes.data, bytes.size)};
    uint64_t magic = read_number(&reader), version = read_number(&reader);
    if (reader.bytes.overrun)
        return error_damaged("header");
    if (version != LLVM_FORMAT_VERSION)
        return error_hint(error_new("LLVM's format has version %" PRIu64
                                    " here, and Hearth reads %d",
                                    version, LLVM_FORMAT_VERSION),
                          "rewrite it with llvm-profdata merge --sample --text");
    return magic == MAGIC_EXTBINARY ? read_extbinary(&reader) : read_plain(&reader);
}
