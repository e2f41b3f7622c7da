// The views of types, of cycles and of the heap, as text.
#include "report/printer.h"
#include "support/machine.h"

#include <inttypes.h>

enum { TYPE_WIDTH = 24, NAME_WIDTH = 24, BAR_WIDTH = 8 };

static void print_field(const struct printer *printer, json_object *field, uint64_t most) {
    SCOPED(buffer_deinit) struct buffer name = {0}, reads = {0}, writes = {0};
    buffer_put_string(&name, json_string(field, "name"));
    if (json_count(field, "bits"))
        buffer_printf(&name, ":%" PRIu64, json_count(field, "bits"));
    buffer_put_u8(&name, ';');
    put_grouped(&reads, json_count(field, "reads"));
    put_grouped(&writes, json_count(field, "writes"));
    double heat =
        (json_real(field, "reads") + json_real(field, "writes")) / (double)max_u64(most, 1);
    print_line(printer, "      %-*s %-*s /* %6" PRIu64 " %5" PRIu64 " %11s %11s  %-*.*s */",
               TYPE_WIDTH, json_string(field, "type"), NAME_WIDTH, buffer_string(&name),
               json_count(field, "offset"), json_count(field, "size"), buffer_string(&reads),
               buffer_string(&writes), BAR_WIDTH, (int)(heat * BAR_WIDTH + 0.99), "########");
}

static void print_members(const struct printer *printer, json_object *type) {
    uint64_t most = 0, line = 0, end = 0;
    JSON_FOR_EACH (field, json_member(type, "fields"))
        most =
            max_u64(most, saturating_add(json_count(field, "reads"), json_count(field, "writes")));
    print_line(printer, "      %*s /* offset  size       reads      writes  %*s */",
               TYPE_WIDTH + 1 + NAME_WIDTH, "", BAR_WIDTH, "");
    JSON_FOR_EACH (field, json_member(type, "fields")) {
        uint64_t hole = json_count(field, "hole_before");
        if (hole)
            print_line(printer, "      /* hole of %" PRIu64 " byte%s */", hole, plural(hole));
        if (json_count(field, "offset") / CACHE_LINE > line) {
            line = json_count(field, "offset") / CACHE_LINE;
            print_line(printer, "      /* --- cache line %" PRIu64 " starts at %" PRIu64 " --- */",
                       line, line * CACHE_LINE);
        }
        if (json_count(field, "offset") < end && !json_count(field, "bits") &&
            strcmp(json_string(type, "kind"), "union") != 0)
            print_line(printer, "      /* or, in the same bytes: */");
        end = max_u64(end, saturating_add(json_count(field, "offset"), json_count(field, "size")));
        print_field(printer, field, most);
    }
    uint64_t padding = json_count(type, "padding");
    if (padding)
        print_line(printer, "      /* padding of %" PRIu64 " byte%s */", padding, plural(padding));
}

static void print_joined(const struct printer *printer, const char *lead, json_object *list,
                         const char *key, const char *separator) {
    SCOPED(buffer_deinit) struct buffer words = {0};
    JSON_FOR_EACH (item, list)
        buffer_printf(&words, "%s%s", words.count ? separator : "",
                      key ? json_string(item, key) : json_object_get_string(item));
    print_line(printer, "%s%s", lead, buffer_string(&words));
}

static void print_type(const struct printer *printer, json_object *type) {
    buffer_put_u8(printer->out, '\n');
    print_line(printer, "  %s %s {  /* %" PRIu64 " bytes, %.1f%% of all accesses */",
               json_string(type, "kind"), json_string(type, "name"), json_count(type, "size"),
               100 * json_real(type, "share"));
    print_members(printer, type);
    print_line(printer, "  };");
    json_object *proposal = json_member(type, "proposal");
    if (!proposal)
        return;
    print_joined(printer, "  A better order: ", json_member(proposal, "fields"), "name", ", ");
    print_line(printer, "  %s", json_string(proposal, "text"));
}

void print_fields(const struct printer *printer) {
    static const struct text_column columns[] = {
        {"share", CELL_SHARE, "accesses"},
        {"reads", CELL_COUNT, "reads"},
        {"writes", CELL_COUNT, "writes"},
        {"on the heap", CELL_COUNT, "on_heap"},
        {"bytes", CELL_COUNT, "size"},
        {"type", CELL_TEXT, "name"},
        {0},
    };
    json_object *types = json_member(printer->facts, "types");
    json_object *coverage = json_member(printer->totals, "typed");
    if (!print_heading(printer, "Types and fields", json_length(types),
                       "The profile has no accesses of a known type: build with -g, and record "
                       "with hearth record or perf mem record."))
        return;
    PRINT_TABLE(printer, types, .columns = columns,
                .whole = json_count(coverage, "accesses") + json_count(coverage, "unknown"),
                .row_count = json_count(printer->totals, "types"));
    print_line(printer, "  %s", json_string(coverage, "text"));
    JSON_FOR_EACH (type, printer->is_overview ? NULL : types)
        if (json_length(json_member(type, "fields")) && json_real(type, "share") * 1000 >= 0.5)
            print_type(printer, type);
}

void print_cycles(const struct printer *printer) {
    json_object *cycles = json_member(printer->facts, "cycles");
    print_heading(
        printer, "Cycles between threads", json_length(cycles),
        "None was found. That takes hearth record, and enough of it to see each thread at work.");
    print_line(printer, "  %s", json_string(printer->totals, "cycles_note"));
    JSON_FOR_EACH (cycle, cycles) {
        SCOPED(freep) char *lead = xasprintf("  %s: ", json_string(cycle, "name"));
        buffer_put_u8(printer->out, '\n');
        print_joined(printer, lead, json_member(cycle, "edges"), NULL, " ");
        size_t number = 0;
        JSON_FOR_EACH (thread, json_member(cycle, "threads"))
            print_line(printer, "    Thread %zu %s.", ++number, json_object_get_string(thread));
        print_line(printer, "    %s", json_string(cycle, "text"));
    }
    if (json_count(printer->totals, "cycles") > json_length(cycles))
        print_line(printer, "  ... and %" PRIu64 " more",
                   json_count(printer->totals, "cycles") - json_length(cycles));
}

void print_heap(const struct printer *printer) {
    static const char *const sentences[] = {"allocator", "paging", "coverage"};
    json_object *heap = json_member(printer->facts, "heap");
    if (print_heading(printer, "The heap", heap, NO_DATA))
        for (size_t i = 0; i < ARRAY_COUNT(sentences); i++)
            print_line(printer, "  %s", json_string(heap, sentences[i]));
}
