// Source lines with their counts, file by file, and the text around them where it can be read.
#include "report/views/views.h"
#include "support/io/file.h"
#include "support/io/path.h"

#include <sys/stat.h>

enum { CONTEXT_LINES = 2, LONGEST_LINE = 300, LARGEST_FILE = 64 << 20 };

struct position {
    struct name file;
    uint32_t line;
};

DEFINE_BYTES_MAP(line_counts, struct position, uint64_t);
DEFINE_VECTOR(counted_lines, struct line_counts_entry);

// Of the blocks on one line the hottest stands for it, and copies of a function add up.
static void count_lines(const struct subject *subject, struct line_counts *counts,
                        const struct samples *samples) {
    const struct source_row *source = subject->sources[samples->name.id];
    const struct body_line *lines = samples->lines.items;
    for (size_t first = 0, end = 0; source && first < samples->lines.count; first = end) {
        uint64_t count = 0;
        for (; end < samples->lines.count && lines[end].at.line == lines[first].at.line; end++)
            count = max_u64(count, lines[end].count);
        uint32_t line = source_line(source, lines[first].at.line);
        if (!count || !line)
            continue;
        uint64_t *sum = line_counts_slot(counts, (struct position){source->file, line});
        count_add(sum, count);
    }
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        count_lines(subject, counts, inlinee->samples);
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

// A path from a profile may name anything, such as a device that never ends.
static bool read_plain_file(const char *path, struct buffer *contents) {
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !status.st_size || status.st_size > LARGEST_FILE)
        return false;
    SCOPED(error_freep) struct error *err = file_read(path, contents);
    return !err;
}

static void read_source(const struct fact_options *options, const char *path,
                        struct buffer *contents) {
    if (options->omit_source)
        return;
    for (const char *ending = path; options->source_directory && ending;
         ending = path_shorten(ending)) {
        SCOPED(freep) char *moved = xasprintf("%s/%s", options->source_directory, ending);
        if (read_plain_file(moved, contents))
            return;
    }
    read_plain_file(path, contents);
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
    read_source(subject->options, path, &source);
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
        VECTOR_FOR_EACH (root, &subject->profile->roots)
            count_lines(subject, &counts, root->samples);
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
