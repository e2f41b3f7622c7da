// What the files that print views as text share. Private to lib/report.
#pragma once

#include "report/text_table.h"

struct printer {
    json_object *facts, *totals;
    bool is_overview;
    struct buffer *out;
};

PRINTF_LIKE(2) void print_line(const struct printer *printer, const char *format, ...);

// Returns whether there is anything to print below it.
bool print_heading(const struct printer *printer, const char *title, bool has_facts,
                   const char *why_not);

#define PRINT_TABLE(printer, rows, ...)                                                            \
    text_table_write(rows, (struct text_table){__VA_ARGS__}, (printer)->out)

#define NO_DATA "The profile has no such data accesses: hearth record collects them."

void print_fields(const struct printer *printer);
void print_cycles(const struct printer *printer);
void print_heap(const struct printer *printer);
