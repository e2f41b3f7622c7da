// Lists of JSON objects as aligned text.
#pragma once

#include "report/json.h"

enum cell_kind {
    CELL_COUNT,    // 1,234
    CELL_SHARE,    // the count as a percentage of the table's `whole`
    CELL_PERCENT,  // a share from -1 to 1
    CELL_TEXT,     // any string or number
    CELL_SYMBOL,   // "demangled" or else "name", indented by "depth"
    CELL_EVENT,    // a count within "counts"
    CELL_POSITION, // "file:line"
};

struct text_column {
    const char *title;
    enum cell_kind kind;
    const char *key;
};

struct text_table {
    const struct text_column *columns; // ended by a zero entry; those that no row has are left out
    uint64_t whole;
    uint64_t row_count; // of the uncut list, if known
    int indent;
};

// Appends nothing for an empty list.
void text_table_write(json_object *rows, struct text_table table, struct buffer *out);

// Appends `string` with blanks for its tabs, and with nothing that could drive a terminal.
void put_printable(struct buffer *out, const char *string);

// Appends `count` with commas between thousands.
void put_grouped(struct buffer *out, uint64_t count);
