#include "report/text_table.h"

#include "support/text/quote.h"

#include <inttypes.h>

// A longer cell pushes the rest of its own row aside, and leaves the other rows alone.
enum { MOST_PADDED_WIDTH = 48, MOST_INDENT = 100 };

void put_printable(struct buffer *out, const char *string) {
    SCOPED(buffer_deinit) struct buffer expanded = {0};
    for (; *string; string++)
        buffer_put(&expanded, *string == '\t' ? "    " : string, *string == '\t' ? 4 : 1);
    SCOPED(freep) char *printable = quote_for_terminal(buffer_string(&expanded));
    buffer_put_string(out, printable);
}

void put_grouped(struct buffer *out, uint64_t count) {
    if (count >= 1000)
        put_grouped(out, count / 1000);
    buffer_printf(out, count >= 1000 ? ",%03" PRIu64 : "%" PRIu64, count % 1000);
}

static void put_cell(struct buffer *out, json_object *row, const struct text_column *column,
                     uint64_t whole) {
    if (column->kind == CELL_EVENT)
        row = json_member(row, "counts");
    else if (!*json_string(row, column->key))
        return;
    switch (column->kind) {
    case CELL_COUNT:
    case CELL_EVENT:
        put_grouped(out, json_count(row, column->key));
        break;
    case CELL_SHARE:
        buffer_printf(out, "%.1f%%", whole ? 100 * json_real(row, column->key) / (double)whole : 0);
        break;
    case CELL_PERCENT:
        buffer_printf(out, "%.2f%%", 100 * json_real(row, column->key));
        break;
    case CELL_TEXT:
        put_printable(out, json_string(row, column->key));
        break;
    case CELL_SYMBOL:
        buffer_printf(out, "%*s", (int)min_u64(2 * json_count(row, "depth"), MOST_INDENT), "");
        put_printable(out, json_string(row, json_member(row, "demangled") ? "demangled" : "name"));
        break;
    case CELL_POSITION:
        put_printable(out, json_string(row, column->key));
        if (json_count(row, "line"))
            buffer_printf(out, ":%" PRIu64, json_count(row, "line"));
        break;
    }
}

// Zero for a column that is empty.
static size_t column_width(json_object *rows, const struct text_column *column, uint64_t whole) {
    SCOPED(buffer_deinit) struct buffer cell = {0};
    size_t width = 0;
    JSON_FOR_EACH (row, rows) {
        cell.count = 0;
        put_cell(&cell, row, column, whole);
        width = max_u64(width, cell.count);
    }
    return width ? max_u64(min_u64(width, MOST_PADDED_WIDTH), strlen(column->title)) : 0;
}

// A null row stands for the titles.
static void put_row(struct buffer *out, json_object *row, const struct text_table *table,
                    const size_t *widths) {
    SCOPED(buffer_deinit) struct buffer cell = {0};
    buffer_printf(out, "%*s", table->indent, "");
    for (const struct text_column *column = table->columns; column->title; column++) {
        int width = (int)widths[column - table->columns];
        if (!width)
            continue;
        cell.count = 0;
        if (row)
            put_cell(&cell, row, column, table->whole);
        else
            put_printable(&cell, column->title);
        bool is_number = column->kind == CELL_COUNT || column->kind == CELL_PERCENT ||
                         column->kind == CELL_SHARE || column->kind == CELL_EVENT;
        buffer_printf(out, "  %*s", is_number ? width : -width, buffer_string(&cell));
    }
    while (out->count && *VECTOR_LAST(out) == ' ')
        out->count--;
    buffer_put_u8(out, '\n');
}

void text_table_write(json_object *rows, struct text_table table, struct buffer *out) {
    if (!json_length(rows))
        return;
    SCOPED(vector_deinit) VECTOR(size_t) widths = {0};
    for (const struct text_column *column = table.columns; column->title; column++)
        VECTOR_PUSH(&widths, column_width(rows, column, table.whole));
    put_row(out, NULL, &table, widths.items);
    JSON_FOR_EACH (row, rows)
        put_row(out, row, &table, widths.items);
    if (table.row_count > json_length(rows)) {
        buffer_printf(out, "%*s  ... and ", table.indent, "");
        put_grouped(out, table.row_count - json_length(rows));
        buffer_put_string(out, " more\n");
    }
}
