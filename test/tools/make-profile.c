// Builds a profile for a test, or prints one.
//
//     make-profile INPUT -o OUTPUT [--text | --binary] [--md5] [--compress] [--llvm-vtables]
//     make-profile --dump PROFILE
//
// INPUT is any profile. Text may hold rows of Hearth's tables among LLVM's lines, which is also how
// --dump prints them. A missing column is zero or empty, and a number may be in hex.
//
//     @objects object=hits name=hits unit="my dir/a.c" region=2 size=8
#include "common/diagnostics.h"
#include "layout/store.h"
#include "profile/format/binary.h"
#include "support/io/file.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

static struct text take_until(struct text *rest, char end) {
    const char *found = memchr(rest->data, end, rest->size);
    struct text taken = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    *rest = text_skip(*rest, taken.size + 1);
    return taken;
}

static struct error *parse_field(struct profile *profile, const struct schema *schema,
                                 struct text *rest, void *row) {
    struct text name = take_until(rest, '=');
    struct text text = take_until(rest, text_take_prefix(rest, "\"") ? '"' : ' ');
    for (size_t c = 0; c < schema->column_count; c++) {
        const struct column *column = &schema->columns[c];
        uint64_t value;
        if (!text_is(name, column->name))
            continue;
        if (column->type == COLUMN_NAME)
            value = names_intern_text(&profile->names, text).id;
        else if (!(text_starts_with(text, "0x") ? text_to_hex : text_to_decimal)(text, &value))
            return error_new("'%.*s' is not a number", TEXT_ARGS(text));
        column_set(column, row, value);
        return NULL;
    }
    return error_new("%s has no column '%.*s'", schema->name, TEXT_ARGS(name));
}

static struct error *parse_row(struct profile *profile, struct text rest) {
    struct text name = take_until(&rest, ' ');
    for (size_t id = 0; id < TABLE_ID_COUNT; id++) {
        const struct schema *schema = table_schemas[id];
        if (!text_is(name, schema->name))
            continue;
        SCOPED(freep) void *row = xcalloc(1, schema->row_size);
        while ((rest = text_trim(rest)).size)
            TRY(parse_field(profile, schema, &rest, row));
        table_add(&profile->tables.by_id[id], schema, row);
        return NULL;
    }
    return error_new("there is no table '%.*s'", TEXT_ARGS(name));
}

static struct error *load(struct profile *profile, const char *path) {
    SCOPED(buffer_deinit) struct buffer input = {0}, llvm_lines = {0};
    TRY(file_read(path, &input));
    struct text rest = buffer_text(&input);
    if (binary_profile_recognise(rest))
        return profile_decode(profile, rest);
    for (struct text line; text_take_line(&rest, &line);) {
        if (text_take_prefix(&line, "@"))
            TRY(parse_row(profile, line));
        else if (line.size && line.data[0] != '#')
            buffer_printf(&llvm_lines, "%.*s\n", TEXT_ARGS(line));
    }
    return llvm_lines.count ? profile_decode(profile, buffer_text(&llvm_lines)) : NULL;
}

static void print_row(const struct profile *profile, const struct schema *schema, const void *row) {
    printf("@%s", schema->name);
    for (size_t c = 0; c < schema->column_count; c++) {
        const struct column *column = &schema->columns[c];
        uint64_t value = column_get(column, row);
        if (column->type != COLUMN_NAME) {
            printf(" %s=%" PRIu64, column->name, value);
            continue;
        }
        const char *string = names_string(&profile->names, (struct name){value});
        printf(strchr(string, ' ') ? " %s=\"%s\"" : " %s=%s", column->name, string);
    }
    putchar('\n');
}

// Rows come in the order of the file, which is sorted.
static struct error *dump(const struct profile *profile) {
    TRY(profile_write(profile, &(struct write_options){.format = PROFILE_TEXT}, "-"));
    for (size_t id = 0; id < TABLE_ID_COUNT; id++) {
        const struct table *table = &profile->tables.by_id[id];
        for (size_t i = 0; i < table->count; i++)
            print_row(profile, table_schemas[id], table->rows + i * table_schemas[id]->row_size);
    }
    return NULL;
}

int main(int argc, char **argv) {
    int format = PROFILE_EXTBINARY, md5 = 0, compress = 0, llvm_vtables = 0, dumps = 0;
    const struct option options[] = {
        {"text", no_argument, &format, PROFILE_TEXT},
        {"binary", no_argument, &format, PROFILE_BINARY},
        {"md5", no_argument, &md5, 1},
        {"compress", no_argument, &compress, 1},
        {"llvm-vtables", no_argument, &llvm_vtables, 1},
        {"dump", no_argument, &dumps, 1},
        {0},
    };
    const char *output = "-";
    for (int key; (key = getopt_long(argc, argv, "o:", options, NULL)) != -1;) {
        if (key == '?')
            return EXIT_BAD_USAGE;
        if (key == 'o')
            output = optarg;
    }
    SCOPED(profile_deinit) struct profile profile = {0};
    struct write_options how = {
        .format = format, .md5_names = md5, .compress = compress, .llvm_vtables = llvm_vtables};
    struct error *err = load(&profile, optind < argc ? argv[optind] : "-");
    if (!err)
        err = dumps ? dump(&profile) : plan_write_profile(&profile, &how, output);
    return diagnose(err);
}
