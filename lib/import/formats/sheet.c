#include "import/formats/sheet.h"

#include "support/containers/buffer.h"

#include <csv.h>
#include <ctype.h>

static void add_cell(void *bytes, size_t size, void *context) {
    struct sheet_row *row = context;
    VECTOR_PUSH(&row->cells,
                (struct text){arena_copy(&row->storage, size ? bytes : "", size), size});
}

static int is_never_space(unsigned char c) {
    (void)c;
    return 0;
}

// VTune indents a cell outside its quotes. Moving the blanks inside makes that ordinary CSV.
static void put_with_tight_quotes(struct buffer *out, struct text line, char delimiter) {
    bool is_quoted = false;
    size_t cell = 0, blanks = 0;
    for (size_t i = 0; i < line.size; i++) {
        char c = line.data[i];
        bool follows_quote = !is_quoted && out->count > cell && out->items[cell] == '"';
        if (c == ' ' && follows_quote)
            continue;
        buffer_put_u8(out, c);
        if (c == '"' && out->count - cell == blanks + 1) {
            *VECTOR_LAST(out) = ' ';
            out->items[cell] = '"';
        }
        is_quoted ^= c == '"' && out->items[cell] == '"';
        blanks += c == ' ';
        if (c == delimiter && !is_quoted) {
            cell = out->count;
            blanks = 0;
        }
    }
}

bool sheet_row_split(struct sheet_row *row, struct text line, char delimiter) {
    SCOPED(buffer_deinit) struct buffer tight = {0};
    put_with_tight_quotes(&tight, line, delimiter);
    SCOPED(csv_free) struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, delimiter);
    csv_set_space_func(&parser, is_never_space);
    csv_set_blk_size(&parser, line.size + 1);
    csv_parse(&parser, tight.items, tight.count, add_cell, NULL, row);
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    return csv_fini(&parser, add_cell, NULL, row) == 0;
}

void sheet_row_deinit(struct sheet_row *row) {
    vector_deinit(&row->cells);
    arena_deinit(&row->storage);
}

struct text sheet_cell(const struct sheet_row *row, size_t column) {
    return column < row->cells.count ? text_trim(row->cells.items[column]) : text_from("");
}

static size_t count_digits(struct text text) {
    size_t count = 0;
    while (count < text.size && isdigit((unsigned char)text.data[count]))
        count++;
    return count;
}

char number_decimal_mark(struct text number) {
    size_t whole = count_digits(number);
    struct text rest = text_skip(number, whole);
    if (!text_starts_with(rest, ".") && !text_starts_with(rest, ","))
        return 0;
    char mark = rest.data[0], other = mark == '.' ? ',' : '.';
    size_t after = count_digits(text_skip(rest, 1));
    if (!whole || whole > 3 || number.data[0] == '0' || after != 3)
        return mark;
    rest = text_skip(rest, 1 + after);
    return text_starts_with(rest, ".") || text_starts_with(rest, ",") ? other : 0;
}

static bool take_thousands_mark(struct text *rest, char decimal_mark) {
    const char *const marks[] = {decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f"};
    for (size_t i = 0; i < ARRAY_COUNT(marks); i++) {
        struct text after = *rest;
        if (text_take_prefix(&after, marks[i]) && count_digits(after) == 3) {
            *rest = after;
            return true;
        }
    }
    return false;
}

static void move_digits(struct text *rest, struct buffer *plain) {
    size_t count = count_digits(*rest);
    buffer_put(plain, rest->data, count);
    *rest = text_skip(*rest, count);
}

bool number_take(struct text *rest, char decimal_mark, double *value) {
    SCOPED(buffer_deinit) struct buffer plain = {0};
    do
        move_digits(rest, &plain);
    while (plain.count && plain.items[0] != '0' && take_thousands_mark(rest, decimal_mark));
    if (text_take_prefix(rest, (char[]){decimal_mark, 0})) {
        buffer_put_u8(&plain, '.');
        move_digits(rest, &plain);
    }
    if (text_take_prefix(rest, "e") || text_take_prefix(rest, "E")) {
        buffer_put_string(&plain, text_take_prefix(rest, "-") ? "e-" : "e");
        text_take_prefix(rest, "+");
        move_digits(rest, &plain);
    }
    char *end;
    *value = strtod(buffer_string(&plain), &end);
    return plain.count && !*end;
}
