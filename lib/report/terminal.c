#include "report/terminal.h"

#include "report/printer.h"
#include "report/views/views.h"

#include <inttypes.h>

void print_line(const struct printer *printer, const char *format, ...) {
    va_list values;
    va_start(values, format);
    SCOPED(freep) char *line = xvasprintf(format, values);
    va_end(values);
    put_printable(printer->out, line);
    buffer_put_u8(printer->out, '\n');
}

bool print_heading(const struct printer *printer, const char *title, bool has_facts,
                   const char *why_not) {
    if (!has_facts && printer->is_overview)
        return false;
    buffer_printf(printer->out, "%s%s\n", printer->out->count ? "\n" : "", title);
    if (!has_facts)
        print_line(printer, "  %s", why_not);
    return has_facts;
}

static const char no_code[] = "The profile has no samples of code.";

static void print_time(const struct printer *printer, json_object *time) {
    if (!time)
        return;
    print_heading(printer, "Where the time went", true, NULL);
    JSON_FOR_EACH (place, json_member(time, "places"))
        if (json_real(place, "share") >= 0.0005) // the rest would print as zero
            print_line(printer, "  %5.1f%%  %s", 100 * json_real(place, "share"),
                       json_string(place, "name"));
    print_line(printer, "  %s", json_string(time, "limit"));
}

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
    print_time(printer, json_member(summary, "time"));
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

static void print_lines(const struct printer *printer) {
    static const struct text_column columns[] = {
        {"share", CELL_SHARE, "count"},
        {"count", CELL_COUNT, "count"},
        {"line", CELL_TEXT, "line"},
        {"text", CELL_TEXT, "text"},
        {0},
    };
    json_object *sources = json_member(printer->facts, "sources");
    if (!print_heading(
            printer, "Source lines", json_length(sources),
            "The profile names no source lines: give --binary, if it is a line profile."))
        return;
    JSON_FOR_EACH (source, sources) {
        print_line(printer, "  %s", json_string(source, "file"));
        PRINT_TABLE(printer, json_member(source, "lines"), .columns = columns, .indent = 2,
                    .whole = json_count(printer->totals, "line_counts"));
    }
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
        {"share", CELL_SHARE, "accesses"},
        {"reads", CELL_COUNT, "reads"},
        {"writes", CELL_COUNT, "writes"},
        {"bytes", CELL_COUNT, "size"},
        {"region", CELL_TEXT, "region"},
        {"object", CELL_SYMBOL, "name"},
        {"unit", CELL_TEXT, "unit"},
        {"holds", CELL_TEXT, "meaning"},
        {0},
    };
    json_object *objects = json_member(printer->facts, "objects");
    if (!print_heading(printer, "Objects", json_length(objects), NO_DATA))
        return;
    PRINT_TABLE(printer, objects, .columns = columns,
                .whole = json_count(printer->totals, "static_accesses"),
                .row_count = json_count(printer->totals, "objects"));
    print_line(printer, "  %s", json_string(printer->totals, "static_note"));
    JSON_FOR_EACH (object, printer->is_overview ? NULL : objects) {
        buffer_put_u8(printer->out, '\n');
        print_line(printer, "  %s", row_title(object));
        print_groups(printer, object, "fields");
        print_groups(printer, object, "sites");
    }
}

// A character for each cache line: a dot if untouched, r if only read, and W if written.
static void print_page(const struct printer *printer, json_object *page) {
    char marks[] = "................................................................";
    JSON_FOR_EACH (line, json_member(page, "lines"))
        marks[json_count(line, "address") / CACHE_LINE % strlen(marks)] =
            json_count(line, "writes") ? 'W' : 'r';
    print_line(printer, "  %10" PRIx64 "  %s", json_count(page, "address"), marks);
}

static void print_layout(const struct printer *printer) {
    static const struct text_column columns[] = {
        {"layout", CELL_TEXT, "role"},
        {"pages", CELL_COUNT, "pages"},
        {"cache lines", CELL_COUNT, "cache_lines"},
        {"bytes", CELL_COUNT, "bytes"},
        {"accesses left out", CELL_COUNT, "left_out"},
        {"binary", CELL_TEXT, "binary"},
        {0},
    };
    json_object *layouts = json_member(printer->facts, "layouts");
    if (!print_heading(printer, "Footprint of the touched data", json_length(layouts), NO_DATA))
        return;
    PRINT_TABLE(printer, layouts, .columns = columns);
    JSON_FOR_EACH (layout, printer->is_overview ? NULL : layouts) {
        json_object *map = json_member(layout, "map");
        buffer_printf(printer->out, "\n  %s: a row is a page, and r or W a line read or written\n",
                      json_string(layout, "role"));
        JSON_FOR_EACH (page, map)
            print_page(printer, page);
        if (json_count(layout, "pages") > json_length(map))
            print_line(printer, "  ... and %" PRIu64 " more",
                       json_count(layout, "pages") - json_length(map));
    }
}

static void print_sharing(const struct printer *printer) {
    static const struct text_column columns[] = {
        {"contended", CELL_COUNT, "contended"},
        {"sharing", CELL_TEXT, "sharing"},
        {"region", CELL_TEXT, "region"},
        {"object", CELL_SYMBOL, "name"},
        {"unit", CELL_TEXT, "unit"},
        {0},
    };
    json_object *sharing = json_member(printer->facts, "sharing");
    if (printer->is_overview && !json_length(sharing))
        return;
    print_heading(printer, "Sharing between threads (from samples: no proof of a race)",
                  json_length(sharing),
                  "No sample shows one thread writing an object that another touches.");
    PRINT_TABLE(printer, sharing, .columns = columns,
                .row_count = json_count(printer->totals, "shared_objects"));
    print_line(printer, "  %s", json_string(printer->totals, "unexamined"));
    JSON_FOR_EACH (object, printer->is_overview ? NULL : sharing) {
        buffer_put_u8(printer->out, '\n');
        print_line(printer, "  %s", row_title(object));
        JSON_FOR_EACH (conflict, json_member(object, "conflicts")) {
            print_line(printer, "    %s", json_string(conflict, "text"));
            print_line(printer, "    %s", json_string(conflict, "advice"));
        }
        print_groups(printer, object, "sites");
    }
}

static void print_statistics(const struct printer *printer) {
    static const struct text_column columns[] = {
        {"share", CELL_SHARE, "accesses"},
        {"accesses", CELL_COUNT, "accesses"},
        {"reads", CELL_COUNT, "reads"},
        {"writes", CELL_COUNT, "writes"},
        {"cycles", CELL_COUNT, "cycles"},
        {"kind", CELL_TEXT, "kind"},
        {"size", CELL_TEXT, "size"},
        {"region", CELL_TEXT, "region"},
        {"atomicity", CELL_TEXT, "atomicity"},
        {"served by", CELL_TEXT, "source"},
        {"process", CELL_TEXT, "process"},
        {"thread", CELL_TEXT, "thread"},
        {0},
    };
    json_object *view = json_member(printer->facts, "statistics");
    if (!print_heading(printer, "Access statistics", json_count(view, "accesses"), NO_DATA))
        return;
    json_object_object_foreach(view, key, list) {
        if (json_object_is_type(list, json_type_array))
            PRINT_TABLE(printer, list, .columns = columns, .whole = json_count(view, "accesses"),
                        .row_count = strcmp(key, "by_thread") == 0
                                         ? json_count(printer->totals, "threads")
                                         : 0);
    }
}

static void print_misses(const struct printer *printer) {
    static const struct text_column legend[] = {
        {"total", CELL_COUNT, "total"},
        {"event", CELL_TEXT, "name"},
        {"meaning", CELL_TEXT, "meaning"},
        {0},
    };
    json_object *view = json_member(printer->facts, "misses"),
                *events = json_member(view, "events");
    if (!print_heading(printer, "Cache misses", json_count(printer->totals, "cache_misses"),
                       "The profile has none: convert the output of Cachegrind or Callgrind, run "
                       "with --cache-sim=yes."))
        return;
    SCOPED(vector_deinit) VECTOR(struct text_column) columns = {0};
    JSON_FOR_EACH (event, events) {
        const char *name = json_string(event, "name");
        VECTOR_PUSH(&columns, (struct text_column){name, CELL_EVENT, name});
    }
    VECTOR_PUSH(&columns, (struct text_column){"function", CELL_SYMBOL, "name"});
    VECTOR_PUSH(&columns, (struct text_column){"source", CELL_POSITION, "file"});
    VECTOR_PUSH(&columns, (struct text_column){0});
    PRINT_TABLE(printer, events, .columns = legend);
    PRINT_TABLE(printer, json_member(view, "functions"), .columns = columns.items);
    if (!printer->is_overview)
        PRINT_TABLE(printer, json_member(view, "lines"), .columns = columns.items);
}

static void print_match(const struct printer *printer, json_object *match, const char *what) {
    static const struct text_column columns[] = {
        {"share", CELL_SHARE, "count"},
        {"status", CELL_TEXT, "status"},
        {"name", CELL_SYMBOL, "name"},
        {"unit", CELL_TEXT, "unit"},
        {0},
    };
    if (json_count(match, "total"))
        print_line(printer, "  %.1f%% of the %s", 100 * json_real(match, "share"), what);
    PRINT_TABLE(printer, json_member(match, "stale"), .columns = columns, .indent = 2,
                .whole = json_count(match, "total"), .row_count = json_count(match, "stale_count"));
}

static void print_staleness(const struct printer *printer) {
    json_object *view = json_member(printer->facts, "staleness");
    if (!print_heading(printer, "Staleness", view, "Give the binary to compare with as --binary."))
        return;
    print_line(printer, "  %s is %s", json_string(view, "binary"),
               json_count(view, "recorded_build") ? "the build that was recorded"
                                                  : "a new build, as far as the profile knows");
    print_match(printer, json_member(view, "code"), "code's counts still match");
    json_object *applied = json_member(view, "applied");
    if (json_count(applied, "matching") &&
        json_count(applied, "matching") == json_count(json_member(view, "code"), "matching"))
        print_line(printer, "  the build applied the profile to all that matches");
    else if (applied)
        print_match(printer, applied, "code's counts were applied by the build");
    else if (!json_count(view, "recorded_build"))
        print_line(
            printer,
            "  it was built without Hearth's plugin, so the profile may not have been applied");
    print_match(printer, json_member(view, "data"), "accesses to named objects still match");
}

static void print_diff(const struct printer *printer) {
    static const char *const kinds[][2] = {
        {"functions", "function"}, {"objects", "static object"}, {"fields", "field"}};
    json_object *diff = json_member(printer->facts, "diff");
    if (!print_heading(printer, "Changes of share", diff, "Give an older profile as --baseline."))
        return;
    print_line(printer, "  %s", json_string(diff, "text"));
    for (size_t i = 0; i < ARRAY_COUNT(kinds); i++) {
        const struct text_column columns[] = {
            {"old", CELL_PERCENT, "old"},       {"new", CELL_PERCENT, "new"},
            {"change", CELL_PERCENT, "change"}, {"verdict", CELL_TEXT, "verdict"},
            {kinds[i][1], CELL_SYMBOL, "name"}, {0},
        };
        PRINT_TABLE(printer, json_member(diff, kinds[i][0]), .columns = columns,
                    .row_count = json_count(json_member(diff, "counts"), kinds[i][0]));
    }
}

static const struct view {
    const char *members[2];
    void (*print)(const struct printer *printer);
    bool is_in_overview;
} all_views[] = {
    {{"summary"}, print_summary, true}, {{"functions", "inlined"}, print_functions, true},
    {{"tree"}, print_tree, false},      {{"sources"}, print_lines, false},
    {{"objects"}, print_objects, true}, {{"layouts"}, print_layout, true},
    {{"sharing"}, print_sharing, true}, {{"statistics"}, print_statistics, false},
    {{"misses"}, print_misses, true},   {{"staleness"}, print_staleness, true},
    {{"types"}, print_fields, true},    {{"cycles"}, print_cycles, false},
    {{"heap"}, print_heap, true},       {{"diff"}, print_diff, true},
};

unsigned view_bit(const char *name) {
    unsigned bit = 1;
    for (const char *at = VIEW_NAMES, *end = strstr(at, name); at < end; at++)
        bit <<= *at == '|';
    return bit;
}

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
