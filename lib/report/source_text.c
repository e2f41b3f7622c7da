#include "report/source_text.h"

#include "support/io/file.h"
#include "support/io/path.h"

#include <sys/stat.h>

enum { LARGEST_FILE = 64 << 20, MOST_LINES = 1 << 22 };

// A path from a profile may name anything, such as a device that never ends.
static bool read_plain_file(const char *path, struct buffer *contents) {
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !status.st_size || status.st_size > LARGEST_FILE)
        return false;
    SCOPED(error_freep) struct error *err = file_read(path, contents);
    return !err;
}

static bool read_source(const struct fact_options *options, const char *path,
                        struct buffer *contents) {
    for (const char *ending = path; options->source_directory && ending;
         ending = path_shorten(ending)) {
        SCOPED(freep) char *moved = xasprintf("%s/%s", options->source_directory, ending);
        if (read_plain_file(moved, contents))
            return true;
    }
    return read_plain_file(path, contents);
}

// `#line 7 "a.y"`, or the preprocessor's `# 7 "a.y"`. Without a name, `file` is left alone.
static bool read_directive(struct text rest, uint64_t *line, struct text *file) {
    rest = text_trim(rest);
    if (!text_take_prefix(&rest, "#"))
        return false;
    rest = text_trim(rest);
    text_take_prefix(&rest, "line");
    rest = text_trim(rest);
    if (!text_take_decimal(&rest, line))
        return false;
    const char *end = text_take_through(&rest, "\"") ? memchr(rest.data, '"', rest.size) : NULL;
    if (end)
        *file = (struct text){rest.data, end - rest.data};
    return true;
}

// The compiler puts its working directory in front of a relative name.
static bool names_path(struct text name, const char *path) {
    struct text whole = text_from(path);
    while (text_take_prefix(&name, "./") || text_take_prefix(&name, "../"))
        continue;
    size_t start = whole.size - name.size;
    return name.size && name.size <= whole.size && text_equal(text_skip(whole, start), name) &&
           (!start || path[start - 1] == '/');
}

static void piece_together(struct text unit, const char *path, struct buffer *contents) {
    SCOPED(vector_deinit) VECTOR(struct text) lines = {0};
    struct text file = {0}, text;
    bool is_wanted = false;
    for (uint64_t line = 1; text_take_line(&unit, &text);) {
        if (read_directive(text, &line, &file)) {
            is_wanted = names_path(file, path);
        } else if (is_wanted && line && line < MOST_LINES) {
            while (lines.count < line)
                VECTOR_PUSH(&lines, text_from(""));
            lines.items[line++ - 1] = text;
        }
    }
    VECTOR_FOR_EACH (line, &lines)
        buffer_printf(contents, "%.*s\n", TEXT_ARGS(*line));
}

void source_text_read(const struct profile *profile, const struct fact_options *options,
                      const char *path, struct buffer *contents) {
    if (options->omit_source || read_source(options, path, contents))
        return;
    struct name file = names_find(&profile->names, text_from(path));
    TABLE_FOR_EACH (row, &profile->tables, units) {
        SCOPED(buffer_deinit) struct buffer unit = {0};
        if (name_equal(row->file, file) && !contents->count &&
            read_source(options, names_string(&profile->names, row->unit), &unit))
            piece_together(buffer_text(&unit), path, contents);
    }
}
