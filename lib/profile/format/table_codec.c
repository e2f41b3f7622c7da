#include "profile/format/table_codec.h"

#include "profile/format/sections.h"

#include <inttypes.h>

// clang-format off
DEFINE_SCHEMA(vtables, vtable_row,
              COLUMN(vtable_row, record, KEY),
              COLUMN(vtable_row, function, KEY),
              COLUMN(vtable_row, line, KEY),
              COLUMN(vtable_row, discriminator, KEY),
              COLUMN(vtable_row, vtable, KEY),
              COLUMN(vtable_row, count, SUM));
// clang-format on

enum stored_type { STORED_NUMBER, STORED_STRING };

static void put_string(struct buffer *out, const char *string) {
    buffer_put(out, string, strlen(string) + 1);
}

static void put_header(const struct schema *schema, struct buffer *out) {
    buffer_put_uleb(out, TABLE_FORMAT_VERSION);
    put_string(out, schema->name);
    buffer_put_uleb(out, schema->column_count);
    for (size_t c = 0; c < schema->column_count; c++) {
        put_string(out, schema->columns[c].name);
        buffer_put_u8(out, schema->columns[c].type == COLUMN_NAME ? STORED_STRING : STORED_NUMBER);
        buffer_put_u8(out, schema->columns[c].role);
    }
}

struct row_coder {
    const struct schema *schema;
    const uint32_t *string_numbers;
};

static uint64_t stored_value(const struct row_coder *coder, size_t c, const void *row) {
    const struct column *column = &coder->schema->columns[c];
    uint64_t value = column_get(column, row);
    return column->type == COLUMN_NAME ? coder->string_numbers[value] : value;
}

static int compare_rows(const void *left, const void *right, void *context) {
    const struct row_coder *coder = context;
    for (size_t c = 0; c < coder->schema->column_count; c++) {
        uint64_t a = stored_value(coder, c, *(const char *const *)left);
        uint64_t b = stored_value(coder, c, *(const char *const *)right);
        if (a != b)
            return COMPARE(a, b);
    }
    return 0;
}

void table_encode(const struct table *table, const struct schema *schema, const struct names *names,
                  const struct profile_order *order, struct buffer *out) {
    SCOPED(numbering_deinit) struct name_numbering strings = numbering_begin(order);
    SCOPED(vector_deinit) VECTOR(const char *) rows = {0};
    for (size_t i = 0; i < table->count; i++) {
        const char *row = table->rows + i * schema->row_size;
        VECTOR_PUSH(&rows, row);
        for (size_t c = 0; c < schema->column_count; c++)
            if (schema->columns[c].type == COLUMN_NAME)
                numbering_add(&strings, (struct name){column_get(&schema->columns[c], row)});
    }
    numbering_seal(&strings, order);
    struct row_coder coder = {schema, strings.numbers};
    VECTOR_SORT_WITH(&rows, compare_rows, &coder);

    put_header(schema, out);
    buffer_put_uleb(out, strings.names.count);
    VECTOR_FOR_EACH (name, &strings.names)
        put_string(out, names_string(names, *name));
    buffer_put_uleb(out, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        for (size_t c = 0; c < schema->column_count; c++) {
            uint64_t above = i ? stored_value(&coder, c, rows.items[i - 1]) : 0;
            buffer_put_uleb(out, stored_value(&coder, c, rows.items[i]) ^ above);
        }
    }
}

struct error *table_decode_name(struct cursor *bytes, struct text *name) {
    uint64_t version = cursor_uleb(bytes);
    if (version > TABLE_FORMAT_VERSION)
        return error_hint(error_new("a newer Hearth wrote this profile: its tables have version "
                                    "%" PRIu64 ", and this one reads up to version %d",
                                    version, TABLE_FORMAT_VERSION),
                          "upgrade Hearth, or convert the recording again with this version");
    *name = cursor_string(bytes);
    return bytes->overrun || !version ? error_damaged("table section") : NULL;
}

struct stored_column {
    const struct column *known; // null for one that this version lacks
    uint64_t value;             // in the latest row
};

DEFINE_VECTOR(stored_columns, struct stored_column);

static bool read_columns(const struct schema *schema, struct cursor *bytes,
                         struct stored_columns *columns) {
    for (uint64_t left = cursor_uleb(bytes); left && cursor_expect(bytes, left, 3); left--) {
        struct text name = cursor_string(bytes);
        bool is_string = cursor_u8(bytes) == STORED_STRING;
        cursor_u8(bytes); // the role, which a known column's schema gives too
        struct stored_column *stored = VECTOR_APPEND(columns);
        for (size_t c = 0; c < schema->column_count; c++)
            if (text_is(name, schema->columns[c].name))
                stored->known = &schema->columns[c];
        if (stored->known && is_string != (stored->known->type == COLUMN_NAME))
            return false;
    }
    return !bytes->overrun && columns->count;
}

static bool read_row(struct cursor *bytes, const struct stored_columns *columns,
                     const struct name_list *strings, void *row) {
    VECTOR_FOR_EACH (column, columns) {
        column->value ^= cursor_uleb(bytes);
        if (!column->known)
            continue;
        bool is_string = column->known->type == COLUMN_NAME;
        if (is_string && column->value >= strings->count)
            return false;
        column_set(column->known, row,
                   is_string ? strings->items[column->value].id : column->value);
    }
    return !bytes->overrun;
}

struct error *table_decode(struct table *table, const struct schema *schema, struct names *names,
                           struct cursor *bytes) {
    SCOPED(vector_deinit) struct stored_columns columns = {0};
    SCOPED(vector_deinit) struct name_list strings = {0};
    SCOPED(freep) void *row = xcalloc(1, schema->row_size);
    bool is_sound = read_columns(schema, bytes, &columns);
    for (uint64_t left = cursor_uleb(bytes); left && cursor_expect(bytes, left, 1); left--)
        VECTOR_PUSH(&strings, names_intern_text(names, cursor_string(bytes)));
    for (uint64_t left = cursor_uleb(bytes); left && is_sound; left--)
        if ((is_sound = read_row(bytes, &columns, &strings, row)))
            table_add(table, schema, row);
    if (is_sound && !bytes->overrun)
        return NULL;
    SCOPED(freep) char *part = xasprintf("table of %s", schema->name);
    return error_damaged(part);
}
