// Everything that Hearth adds to a profile is a table: a set of flat rows, each a key and some
// values. A schema describes the row's struct, so that one reader, one writer and one merge serve
// every table. Values combine by saturating sum or by maximum, which makes merging associative and
// independent of order.
//
// All zero is an empty table. Adding a row moves the others.
#pragma once

#include "support/containers/names.h"

enum column_type { COLUMN_U32, COLUMN_U64, COLUMN_NAME };

// A name can only be part of the key.
enum column_role { COLUMN_KEY, COLUMN_SUM, COLUMN_MAX };

struct column {
    const char *name;
    size_t offset;
    enum column_type type;
    enum column_role role;
};

#define COLUMN(row_type, field, role)                                                              \
    {#field, offsetof(struct row_type, field),                                                     \
     _Generic(((struct row_type *)0)->field,                                                       \
         uint32_t: COLUMN_U32,                                                                     \
         uint64_t: COLUMN_U64,                                                                     \
         struct name: COLUMN_NAME),                                                                \
     COLUMN_##role}

struct schema {
    const char *name;
    size_t row_size;
    const struct column *columns;
    size_t column_count;
};

// Defines TABLE_schema from a list of COLUMNs. The table's and the fields' names go into the file.
#define DEFINE_SCHEMA(table, row_type, ...)                                                        \
    static const struct column table##_columns[] = {__VA_ARGS__};                                  \
    const struct schema table##_schema = {#table, sizeof(struct row_type), table##_columns,        \
                                          ARRAY_COUNT(table##_columns)}

struct table {
    char *rows;
    size_t count, capacity;
    struct u64_map index; // hash of the key -> row number + 1; a collision tries the next hash
};

// A name reads and writes as its id.
uint64_t column_get(const struct column *column, const void *row);
void column_set(const struct column *column, void *row, uint64_t value);

// Adds `row`, or combines it into the row that has the same key.
void table_add(struct table *table, const struct schema *schema, const void *row);

// The row with the key of `row`, or null.
const void *table_find(const struct table *table, const struct schema *schema, const void *row);

void table_deinit(struct table *table);
