// VTune's top-down tree as CSV: a row for each function, indented below its caller.
//
// Times are kept in millionths of the file's unit, be it seconds or percent. A flat list of
// functions is a tree too.
#include "import/formats/formats.h"
#include "import/formats/sheet.h"

#include <math.h>

enum { MOST_TITLE_LINES = 100, SCALE = 1000000 };
#define NO_COLUMN SIZE_MAX

struct header {
    char delimiter;
    size_t line, column_count;
    size_t function, signature, module, file, address;
    size_t time, total; // the second only beside self times
    enum { TIME_SELF, TIME_TOTAL, TIME_UNLABELLED } time_kind;
};

struct tree_row {
    size_t line, indent;
    struct name time, total; // as written
    uint64_t count;
};

DEFINE_VECTOR(tree_rows, struct tree_row);

// Spreadsheets on a Mac can end lines with a carriage return alone.
static bool take_line(struct text *rest, struct text *line) {
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    *line = (struct text){rest->data, size};
    *rest = text_skip(*rest, size);
    bool has_return = text_take_prefix(rest, "\r");
    return text_take_prefix(rest, "\n") || has_return || size;
}

// The first column from `first` on whose title contains `part`, and `other_part` too.
static size_t find_column(const struct sheet_row *titles, size_t first, const char *part,
                          const char *other_part) {
    for (size_t i = first; i < titles->cells.count; i++) {
        const char *title = titles->cells.items[i].data;
        if (strcasestr(title, part) && strcasestr(title, other_part))
            return i;
    }
    return NO_COLUMN;
}

// Cells end in a NUL.
static bool title_is(struct text title, const char *wanted) {
    title = text_trim(title);
    return title.size == strlen(wanted) && strncasecmp(title.data, wanted, title.size) == 0;
}

static size_t find_function_column(const struct sheet_row *titles) {
    static const char *const names[] = {"Function Stack", "Source Function Stack",
                                        "Function / Call Stack", "Function", "Source Function"};
    for (size_t n = 0; n < ARRAY_COUNT(names); n++)
        for (size_t i = 0; i < titles->cells.count; i++)
            if (title_is(titles->cells.items[i], names[n]))
                return i;
    return NO_COLUMN;
}

// Some versions give the total and the self column one title.
static void find_time_column(struct header *header, const struct sheet_row *titles) {
    const char *metric = find_column(titles, 0, "CPU Time", "") != NO_COLUMN ? "CPU Time"
                         : find_column(titles, 0, "Time", "") != NO_COLUMN   ? "Time"
                                                                             : "Clockticks";
    size_t first = find_column(titles, 0, metric, "");
    header->time = find_column(titles, 0, metric, "Self");
    header->total = first;
    header->time_kind = TIME_SELF;
    if (header->time != NO_COLUMN || first == NO_COLUMN)
        return;
    if (text_equal(sheet_cell(titles, first), sheet_cell(titles, first + 1))) {
        header->time = first + 1;
        return;
    }
    header->time = first;
    header->total = NO_COLUMN;
    header->time_kind =
        find_column(titles, first, "Total", "") == first ? TIME_TOTAL : TIME_UNLABELLED;
}

static bool read_header(struct header *header, struct sheet_row *titles, struct text line) {
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        sheet_row_deinit(titles);
        if (!sheet_row_split(titles, line, *delimiter))
            continue;
        header->delimiter = *delimiter;
        header->column_count = titles->cells.count;
        header->function = find_function_column(titles);
        header->signature = find_column(titles, 0, "Function", "Full");
        header->module = find_column(titles, 0, "Module", "");
        header->file = find_column(titles, 0, "Source File", "");
        header->address = find_column(titles, 0, "Start Address", "");
        find_time_column(header, titles);
        if (header->function != NO_COLUMN && header->time != NO_COLUMN)
            return true;
    }
    return false;
}

static bool take_header(struct text *rest, struct header *header, struct sheet_row *titles) {
    struct text line;
    for (header->line = 1; header->line <= MOST_TITLE_LINES && take_line(rest, &line);
         header->line++)
        if (read_header(header, titles, line))
            return true;
    return false;
}

// Without -format csv, VTune pads its columns with spaces, and underlines their titles.
static bool is_aligned_text(struct text rest) {
    struct text line, above = text_from("");
    for (size_t i = 0; i <= MOST_TITLE_LINES && take_line(&rest, &line); i++, above = line)
        if (text_starts_with(text_trim(line), "--------") &&
            text_take_through(&above, "Function") &&
            (text_take_through(&above, "Time") || text_take_through(&above, "Clockticks")))
            return true;
    return false;
}

bool vtune_recognizes(struct text head) {
    SCOPED(sheet_row_deinit) struct sheet_row titles = {0};
    return is_aligned_text(head) || take_header(&head, &(struct header){0}, &titles);
}

// VTune writes what it does not know in brackets.
static struct name known_name(struct foreign_profile *profile, struct text cell) {
    return text_starts_with(cell, "[") ? (struct name){0}
                                       : names_intern_text(&profile->names, cell);
}

static struct error *read_row(struct foreign_profile *profile, const struct header *header,
                              struct tree_rows *rows, struct text line, size_t number) {
    SCOPED(sheet_row_deinit) struct sheet_row row = {0};
    if (!sheet_row_split(&row, line, header->delimiter))
        return error_new("a quotation is not closed");
    struct text function = sheet_cell(&row, header->function),
                time = sheet_cell(&row, header->time);
    // Blank lines, VTune's own messages, and the header again on a new page.
    if (!function.size ||
        (row.cells.count == 1 &&
         (text_starts_with(function, "vtune:") || text_starts_with(function, "#"))) ||
        title_is(function, "Function Stack"))
        return NULL;
    for (size_t i = header->column_count; i < row.cells.count; i++)
        if (sheet_cell(&row, i).size)
            return error_hint(error_new("there are %zu cells below %zu titles", row.cells.count,
                                        header->column_count),
                              "export it with -csv-delimiter tab, which no name or number holds");
    if (header->time >= row.cells.count)
        return error_new("the row ends before its time");

    struct foreign_site site = {
        .function = names_intern_text(&profile->names, function),
        .signature = known_name(profile, sheet_cell(&row, header->signature)),
        .object = known_name(profile, sheet_cell(&row, header->module)),
        .file = known_name(profile, sheet_cell(&row, header->file)),
    };
    if (!text_to_hex(sheet_cell(&row, header->address), &site.address))
        site.address = 0;
    VECTOR_PUSH(&profile->costs, (struct foreign_cost){.site = site});
    VECTOR_PUSH(rows, (struct tree_row){
                          number, function.data - row.cells.items[header->function].data,
                          names_intern_text(&profile->names, time),
                          names_intern_text(&profile->names, sheet_cell(&row, header->total)), 0});
    return NULL;
}

// One number that can be read only one way settles the mark for all.
static struct error *choose_decimal_mark(const struct foreign_profile *profile, char delimiter,
                                         const struct tree_rows *rows, char *mark) {
    const struct tree_row *doubtful = NULL;
    VECTOR_FOR_EACH (row, rows) {
        const char *time = foreign_string(profile, row->time);
        if ((*mark = number_decimal_mark(text_from(time))))
            return NULL;
        if (!doubtful && strchr(time, ','))
            doubtful = row;
    }
    *mark = doubtful ? ',' : '.';
    if (!doubtful || delimiter == ';')
        return NULL;
    return error_hint(error_new("line %zu: the comma in '%s' could mark decimals or thousands",
                                doubtful->line, foreign_string(profile, doubtful->time)),
                      "save the numbers with a decimal point, and no mark between thousands");
}

static struct error *read_time(const char *time, char mark, bool *is_percent, uint64_t *count) {
    static const struct {
        const char *name;
        double factor;
    } units[] = {{"", 1},        {"%", 1},     {"s", 1},       {"sec", 1},        {"ms", 1e-3},
                 {"msec", 1e-3}, {"us", 1e-6}, {"usec", 1e-6}, {"\u00b5s", 1e-6}, {"ns", 1e-9}};
    struct text rest = text_from(time);
    double value = 0;
    bool is_number = !rest.size || number_take(&rest, mark, &value);
    text_take_prefix(&rest, "\u00a0");
    rest = text_trim(rest);
    for (size_t i = 0; is_number && i < ARRAY_COUNT(units); i++) {
        double scaled = value * units[i].factor * SCALE;
        if (text_is(rest, units[i].name) && scaled < (double)INT64_MAX) {
            *is_percent = text_is(rest, "%");
            *count = llround(scaled);
            return NULL;
        }
    }
    return error_new("'%.40s' is not a time or a percentage", time);
}

static struct error *read_times(const struct foreign_profile *profile, char mark,
                                struct tree_rows *rows) {
    bool has_unit[2] = {0};
    VECTOR_FOR_EACH (row, rows) {
        bool is_percent = false;
        TRY(error_wrap(
            read_time(foreign_string(profile, row->time), mark, &is_percent, &row->count),
            "line %zu", row->line));
        has_unit[is_percent] |= row->count != 0;
        if (has_unit[0] && has_unit[1])
            return error_new("line %zu: the column mixes percentages and times", row->line);
    }
    return NULL;
}

// The two columns may differ in unit without saying so. They do not if a leaf has one value in both.
static struct error *check_complete(const struct foreign_profile *profile, char mark,
                                    const struct tree_rows *rows) {
    uint64_t sum = 0, stated = 0;
    bool has_one_unit = false, is_percent;
    VECTOR_FOR_EACH (row, rows) {
        count_add(&sum, row->count);
        has_one_unit |= row->count && name_equal(row->time, row->total);
    }
    if (has_one_unit)
        error_free(
            read_time(foreign_string(profile, rows->items[0].total), mark, &is_percent, &stated));
    if (sum >= stated - stated / 20)
        return NULL;
    return error_hint(error_new("the rows hold only %.0f%% of the total time, and shares will be "
                                "of that part",
                                100 * (double)sum / (double)stated),
                      "expand every row before exporting");
}

// Returns whether any row has a caller.
static bool link_callers(struct foreign_profile *profile, const struct tree_rows *rows) {
    bool is_nested = false;
    for (size_t i = 1; i < rows->count; i++) {
        size_t caller = i;
        while (caller && rows->items[caller - 1].indent >= rows->items[i].indent)
            caller = profile->costs.items[caller - 1].caller;
        profile->costs.items[i].caller = caller;
        is_nested |= caller != 0;
    }
    return is_nested;
}

// Fails, changing nothing, if callees outweigh a caller by more than rounding explains.
static bool totals_to_self(const struct foreign_profile *profile, struct tree_rows *rows) {
    SCOPED(freep) uint64_t *below = xcalloc(rows->count + 1, sizeof(*below));
    for (size_t i = 0; i < rows->count; i++)
        count_add(&below[profile->costs.items[i].caller], rows->items[i].count);
    for (size_t i = 0; i < rows->count; i++)
        if (below[i + 1] > saturating_add(rows->items[i].count, below[0] / 50))
            return false;
    for (size_t i = 0; i < rows->count; i++)
        rows->items[i].count -= min_u64(rows->items[i].count, below[i + 1]);
    return true;
}

static struct error *settle_self_times(struct foreign_profile *profile, const struct header *header,
                                       struct tree_rows *rows) {
    bool is_nested = link_callers(profile, rows);
    if (header->time_kind == TIME_SELF || (is_nested && totals_to_self(profile, rows)) ||
        header->time_kind == TIME_UNLABELLED || rows->count < 2)
        return NULL;
    return error_hint(error_new("there are only total times, and the indentation does not tell "
                                "which function each includes"),
                      "export the Self column too");
}

// The row "Total" above the tree, or below a list, is no function.
static void store_counts(struct foreign_profile *profile, const struct tree_rows *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        struct foreign_cost *cost = &profile->costs.items[i];
        cost->first_count = profile->counts.count;
        if (!cost->caller && strcmp(foreign_string(profile, cost->site.function), "Total") == 0)
            cost->site.function = (struct name){0};
        else if (rows->items[i].count)
            VECTOR_PUSH(&profile->counts, (struct foreign_count){0, rows->items[i].count});
        cost->end_count = profile->counts.count;
    }
}

static struct error *read_tree(struct foreign_profile *profile, struct text text,
                               struct error **warning) {
    SCOPED(sheet_row_deinit) struct sheet_row titles = {0};
    SCOPED(vector_deinit) struct tree_rows rows = {0};
    struct header header;
    bool is_aligned = is_aligned_text(text);
    if (!take_header(&text, &header, &titles))
        return error_new(is_aligned ? "this is VTune's report as aligned text, and not as CSV"
                                    : "no line has the titles of the columns");
    if (title_is(sheet_cell(&titles, header.function), "Function / Call Stack"))
        return error_new(
            "this is VTune's bottom-up view, in which callers repeat their callees' time");
    struct text line;
    for (size_t number = header.line + 1; take_line(&text, &line); number++)
        TRY(error_wrap(read_row(profile, &header, &rows, line, number), "line %zu", number));
    char mark;
    TRY(choose_decimal_mark(profile, header.delimiter, &rows, &mark));
    TRY(read_times(profile, mark, &rows));
    if (header.total != header.time)
        *warning = check_complete(profile, mark, &rows);
    TRY(settle_self_times(profile, &header, &rows));
    store_counts(profile, &rows);
    return NULL;
}

struct error *vtune_parse(struct foreign_profile *profile, struct text text,
                          struct error **warning) {
    profile->method = METHOD_VTUNE;
    profile->is_tree = true;
    VECTOR_PUSH(&profile->events, names_intern(&profile->names, "self time"));
    return error_hint(read_tree(profile, text, warning),
                      "export it with vtune -report top-down -format csv");
}
