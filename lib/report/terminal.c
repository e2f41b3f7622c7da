#include "report/terminal.h"

#include "report/text_table.h"
#include "report/views/views.h"

struct printer {
    json_object *facts, *totals;
    bool is_overview;
    struct buffer *out;
};

static PRINTF_LIKE(2) void print_line(const struct printer *printer, const char *format, ...) {
    va_list values;
    va_start(values, format);
    SCOPED(freep) char *line = xvasprintf(format, values);
    va_end(values);
    put_printable(printer->out, line);
    buffer_put_u8(printer->out, '\n');
}

// Returns whether there is anything to print below it.
static bool print_heading(const struct printer *printer, const char *title, bool has_facts,
                          const char *why_not) {
    if (!has_facts && printer->is_overview)
        return false;
    buffer_printf(printer->out, "%s%s\n", printer->out->count ? "\n" : "", title);
    if (!has_facts)
        print_line(printer, "  %s", why_not);
    return has_facts;
}

#define PRINT_TABLE(printer, rows, ...)                                                            \
    text_table_write(rows, (struct text_table){__VA_ARGS__}, (printer)->out)

static const char no_code[] = "The profile has no samples of code.";
static const char no_data[] = "The profile has no such data accesses: hearth record collects them.";

static void print_summary(const struct printer *printer) {
    static const struct text_column recordings[] = {
        {"samples", CELL_COUNT, "samples"},  {"used", CELL_COUNT, "used"},
        {"runs", CELL_COUNT, "runs"},        {"binary", CELL_TEXT, "binary"},
        {"method", CELL_TEXT, "method"},     {"event", CELL_TEXT, "event"},
        {"build ID", CELL_TEXT, "build_id"}, {0},
    };
    static const struct text_column drops[] = {
        {"dropped", CELL_COUNT, "samples"},
        {"share", CELL_SHARE, "samples"},
        {"why", CELL_TEXT, "cause"},
        {0},
    };
    json_object *summary = json_member(printer->facts, "summary");
    print_heading(printer, "Summary", true, NULL);
    PRINT_TABLE(printer, json_member(summary, "recordings"), .columns = recordings);
    PRINT_TABLE(printer, json_member(summary, "drops"), .columns = drops,
                .whole = json_count(summary, "samples"));
    print_line(printer, "  %s", json_string(summary, "sufficiency"));
    JSON_FOR_EACH (finding, json_member(summary, "findings"))
        print_line(printer, "  * %s", json_string(finding, "text"));
}

static void print_function_list(const struct printer *printer, const char *title, const char *key) {
    static const struct text_column columns[] = {
        {"share", CELL_SHARE, "total"},    {"total", CELL_COUNT, "total"},
        {"self", CELL_COUNT, "self"},      {"head", CELL_COUNT, "head"},
        {"copies", CELL_COUNT, "copies"},  {"function", CELL_SYMBOL, "name"},
        {"source", CELL_POSITION, "file"}, {0},
    };
    json_object *list = json_member(printer->facts, key);
    if (print_heading(printer, title, json_length(list), no_code))
        PRINT_TABLE(printer, list, .columns = columns, .whole = json_count(printer->totals, "code"),
                    .row_count = json_count(printer->totals, key));
}

static void print_functions(const struct printer *printer) {
    print_function_list(printer, "Functions", "functions");
    if (!printer->is_overview && json_count(printer->totals, "inlined"))
        print_function_list(printer, "Inlined functions", "inlined");
}

static void print_tree(const struct printer *printer) {
    static const struct text_column columns[] = {
        {"total", CELL_SHARE, "total"},
        {"self", CELL_SHARE, "self"},
        {"count", CELL_COUNT, "total"},
        {"function", CELL_SYMBOL, "name"},
        {0},
    };
    json_object *tree = json_member(printer->facts, "tree"), *nodes = json_member(tree, "nodes");
    SCOPED(freep) char *title = xasprintf("Top-down tree, from %s", json_string(tree, "basis"));
    if (print_heading(printer, title, json_length(nodes), no_code))
        PRINT_TABLE(printer, nodes, .columns = columns, .whole = json_count(tree, "total"),
                    .row_count = json_count(printer->totals, "nodes"));
}

// The groups of an object's accesses that stand under `key`.
static void print_groups(const struct printer *printer, json_object *object, const char *key) {
    static const struct text_column columns[] = {
        {"reads", CELL_COUNT, "reads"},
        {"writes", CELL_COUNT, "writes"},
        {"atomic", CELL_COUNT, "atomic"},
        {"process", CELL_TEXT, "process"},
        {"thread", CELL_TEXT, "thread"},
        {"offset", CELL_COUNT, "offset"},
        {"size", CELL_COUNT, "size"},
        {"field", CELL_TEXT, "field"},
        {"function", CELL_SYMBOL, "name"},
        {"source", CELL_POSITION, "file"},
        {0},
    };
    json_object *list = json_member(object, key);
    SCOPED(freep) char *more = xasprintf("more_%s", key);
    PRINT_TABLE(printer, list, .columns = columns, .indent = 2,
                .row_count = json_length(list) + json_count(object, more));
}

static void print_objects(const struct printer *printer) {
    static const struct text_column columns[] = {
        {"share", CELL_SHARE, "accesses"}, {"reads", CELL_COUNT, "reads"},
        {"writes", CELL_COUNT, "writes"},  {"bytes", CELL_COUNT, "size"},
        {"region", CELL_TEXT, "region"},   {"object", CELL_SYMBOL, "name"},
        {"unit", CELL_TEXT, "unit"},       {0},
    };
    json_object *objects = json_member(printer->facts, "objects");
    if (!print_heading(printer, "Objects", json_length(objects), no_data))
        return;
    PRINT_TABLE(printer, objects, .columns = columns,
                .whole = json_count(printer->totals, "static_accesses"),
                .row_count = json_count(printer->totals, "objects"));
    JSON_FOR_EACH (object, printer->is_overview ? NULL : objects) {
        buffer_put_u8(printer->out, '\n');
        print_line(printer, "  %s", row_title(object));
        print_groups(printer, object, "fields");
        print_groups(printer, object, "sites");
    }
}

static const struct view {
    const char *members[2];
    void (*print)(const struct printer *printer);
    bool is_in_overview;
} all_views[] = {
    {{"summary"}, print_summary, true},
    {{"functions", "inlined"}, print_functions, true},
    {{"tree"}, print_tree, false},
    {{"objects"}, print_objects, true},
};

void terminal_write(json_object *facts, unsigned views, struct buffer *out) {
    struct printer printer = {facts, json_member(facts, "totals"), !views, out};
    for (size_t i = 0; i < ARRAY_COUNT(all_views); i++)
        if (views ? views >> i & 1 : all_views[i].is_in_overview)
            all_views[i].print(&printer);
}

void facts_keep_views(json_object *facts, unsigned views) {
    for (size_t i = 0; i < ARRAY_COUNT(all_views); i++)
        for (size_t m = 0; m < ARRAY_COUNT(all_views[i].members); m++)
            if (!(views >> i & 1) && all_views[i].members[m])
                json_object_object_del(facts, all_views[i].members[m]);
}
