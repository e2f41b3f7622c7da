// Delimited text as spreadsheets save it, and the numbers in it.
#pragma once

#include "support/containers/arena.h"
#include "support/error.h"
#include "support/text/text.h"

// The cells of one line, with the blanks around them. All zero is empty.
struct sheet_row {
    VECTOR(struct text) cells;
    struct arena storage;
};

// Adds the cells of `line` to an empty row. Fails if a quotation is left open.
bool sheet_row_split(struct sheet_row *row, struct text line, char delimiter);
void sheet_row_deinit(struct sheet_row *row);

// Trimmed, and empty if the row has no such column.
struct text sheet_cell(const struct sheet_row *row, size_t column);

// The decimal mark that `number` must have, or 0 if it has none or could be read both ways.
char number_decimal_mark(struct text number);

// Consumes a number that may have marks between thousands, and an exponent.
bool number_take(struct text *rest, char decimal_mark, double *value);
