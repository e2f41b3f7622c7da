// Source lines with their counts, file by file, and the text around them where it can be read.
#include "report/source_text.h"
#include "report/views/views.h"

enum { CONTEXT_LINES = 2, LONGEST_LINE = 300 };

struct function_line {
    struct name function;
    uint32_t offset;
};

struct line_heat {
    uint64_t count;
    uint64_t inlined; // the totals of the calls that were inlined on it
};

DEFINE_BYTES_MAP(line_counts, struct position, uint64_t);
DEFINE_BYTES_MAP(line_heats, struct function_line, struct line_heat);
DEFINE_BYTES_MAP(stray_index, struct function_line, struct position);
DEFINE_VECTOR(counted_lines, struct line_counts_entry);

// Of the blocks on one line the hottest stands for it, and copies of a function add up.
static void weigh_lines(struct line_heats *heats, const struct samples *samples) {
    const struct body_line *lines = samples->lines.items;
    for (size_t first = 0, end = 0; first < samples->lines.count; first = end) {
        uint64_t count = 0;
        for (; end < samples->lines.count && lines[end].at.line == lines[first].at.line; end++)
            count = max_u64(count, lines[end].count);
        struct function_line line = {samples->name, lines[first].at.line};
        if (count)
            count_add(&line_heats_slot(heats, line)->count, count);
    }
    VECTOR_FOR_EACH (inlinee, &samples->inlinees) {
        struct function_line line = {samples->name, inlinee->at.line};
        if (inlinee->samples->total)
            count_add(&line_heats_slot(heats, line)->inlined, inlinee->samples->total);
        weigh_lines(heats, inlinee->samples);
    }
}

// Its line is 0 if it is not known.
static struct position position_of(const struct subject *subject, const struct stray_index *strays,
                                   struct function_line line) {
    const struct position *stray = stray_index_find(strays, line);
    const struct source_row *source = subject->sources[line.function.id];
    return stray    ? *stray
           : source ? (struct position){source->file, source_line(source, line.offset)}
                    : (struct position){0};
}

// A function with no counts of its own is hottest where it makes its heaviest inlined call.
static bool is_hotter(const struct line_heats_entry *a, const struct line_heats_entry *b) {
    int order = COMPARE(a->value.count, b->value.count);
    order = order ? order : COMPARE(a->value.inlined, b->value.inlined);
    // Of equals, the first line of the body is better than the declaration, whose offset is 0.
    return order ? order > 0 : a->key.offset - 1 < b->key.offset - 1;
}

static void count_lines(struct subject *subject, struct line_counts *counts) {
    const struct profile *profile = subject->profile;
    SCOPED(line_heats_deinit) struct line_heats heats = {0};
    VECTOR_FOR_EACH (root, &profile->roots)
        weigh_lines(&heats, root->samples);
    SCOPED(stray_index_deinit) struct stray_index strays = {0};
    TABLE_FOR_EACH (row, &profile->tables, strays)
        *stray_index_slot(&strays, (struct function_line){row->function, row->offset}) =
            (struct position){row->file, row->line};

    size_t limit = names_limit(&profile->names);
    SCOPED(freep) const struct line_heats_entry **hottest = xcalloc(limit, sizeof(*hottest));
    MAP_FOR_EACH (entry, &heats) {
        struct position position = position_of(subject, &strays, entry->key);
        uint32_t id = entry->key.function.id;
        if (position.line && entry->value.count)
            count_add(line_counts_slot(counts, position), entry->value.count);
        if (position.line && (!hottest[id] || is_hotter(entry, hottest[id]))) {
            hottest[id] = entry;
            subject->hottest_lines[id] = position;
        }
    }
    for (size_t id = 0; id < limit; id++)
        if (hottest[id])
            line_counts_slot(counts, subject->hottest_lines[id]); // so that a link finds it
}

static int compare_positions(const void *left, const void *right, void *subject) {
    const struct line_counts_entry *a = left, *b = right;
    int by_file = subject_compare(subject, a->key.file, b->key.file);
    return by_file ? by_file : COMPARE(a->key.line, b->key.line);
}

static int compare_heat(const void *left, const void *right, void *subject) {
    const struct line_counts_entry *a = left, *b = right;
    return a->value != b->value ? COMPARE(b->value, a->value) : compare_positions(a, b, subject);
}

static json_object *append_line(json_object *list, uint64_t line, uint64_t count) {
    json_object *row = json_append_object(list);
    json_set_count(row, "line", line);
    if (count)
        json_set_count(row, "count", count);
    return row;
}

// The entries, all of one file, are in order of line.
static void list_lines(json_object *list, const struct line_counts_entry *next,
                       const struct line_counts_entry *end, struct text source) {
    struct text text;
    for (uint64_t line = 1, last_wanted = 0;
         (next != end || line <= last_wanted) && text_take_line(&source, &text); line++) {
        bool is_counted = next != end && next->key.line == line;
        if (next != end && line + CONTEXT_LINES >= next->key.line)
            last_wanted = (uint64_t)next->key.line + CONTEXT_LINES;
        if (line > last_wanted)
            continue;
        json_object *row = append_line(list, line, is_counted ? next++->value : 0);
        json_set_format(row, "text", "%.*s", (int)min_u64(text.size, LONGEST_LINE), text.data);
    }
    for (; next != end; next++)
        append_line(list, next->key.line, next->value);
}

static void list_file(const struct subject *subject, json_object *row,
                      const struct counted_lines *lines, struct name_count file) {
    const char *path = subject_string(subject, file.name);
    SCOPED(buffer_deinit) struct buffer source = {0};
    source_text_read(subject->profile, subject->options, path, &source);
    json_set_string(row, "file", path);
    json_set_count(row, "count", file.count);
    size_t first =
        VECTOR_BISECT(line, lines, subject_compare(subject, line->key.file, file.name) < 0);
    size_t end =
        VECTOR_BISECT(line, lines, subject_compare(subject, line->key.file, file.name) <= 0);
    list_lines(json_set_list(row, "lines"), lines->items + first, lines->items + end,
               text_skip_bom(buffer_text(&source)));
}

void view_lines(struct subject *subject) {
    SCOPED(line_counts_deinit) struct line_counts counts = {0};
    if (!subject->profile->traits.probes)
        count_lines(subject, &counts);
    SCOPED(vector_deinit) struct counted_lines lines = {0};
    SCOPED(vector_deinit) struct name_counts files = {0};
    uint64_t total = 0;
    MAP_FOR_EACH (entry, &counts) {
        VECTOR_PUSH(&lines, *entry);
        count_add(&total, entry->value);
    }
    json_set_count(subject->totals, "lines", lines.count);
    json_set_count(subject->totals, "line_counts", total);

    VECTOR_SORT_WITH(&lines, compare_heat, subject);
    lines.count = subject_rows(subject, lines.count);
    VECTOR_SORT_WITH(&lines, compare_positions, subject);
    VECTOR_FOR_EACH (line, &lines)
        name_counts_add(&files, line->key.file, line->value);
    VECTOR_SORT_WITH(&files, compare_name_counts, subject);
    json_object *list = json_set_list(subject->facts, "sources");
    VECTOR_FOR_EACH (file, &files)
        list_file(subject, json_append_object(list), &lines, *file);
}
