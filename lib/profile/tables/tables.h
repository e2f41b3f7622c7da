// The tables of a profile, with typed access to each.
//
//     TABLE_ADD(&profile->tables, drops, .run = run, .reason = reason, .count = 1);
//     TABLE_FOR_EACH (drop, &profile->tables, drops)
//         dropped += drop->count;
//
// Rows come in the order that they were added, which must not reach the output.
#pragma once

#include "profile/tables/data_tables.h"
#include "profile/tables/machine_tables.h"
#include "profile/tables/run_tables.h"
#include "profile/tables/source_tables.h"
#include "profile/tables/thread_tables.h"
#include "profile/tables/type_tables.h"

#define ALL_TABLES(X)                                                                              \
    RUN_TABLES(X) SOURCE_TABLES(X) DATA_TABLES(X) TYPE_TABLES(X) THREAD_TABLES(X) MACHINE_TABLES(X)

#define DECLARE_TABLE(table, row_type)                                                             \
    extern const struct schema table##_schema;                                                     \
    typedef struct row_type table##_row_type;
ALL_TABLES(DECLARE_TABLE)
#undef DECLARE_TABLE

#define TABLE_ID(table, row_type) TABLE_##table,
enum table_id { ALL_TABLES(TABLE_ID) TABLE_ID_COUNT };
#undef TABLE_ID

extern const struct schema *const table_schemas[TABLE_ID_COUNT];

struct tables {
    struct table by_id[TABLE_ID_COUNT];
};

#define TABLE_COUNT(tables, table) ((tables)->by_id[TABLE_##table].count)

#define TABLE_ROWS(tables, table) ((const table##_row_type *)(tables)->by_id[TABLE_##table].rows)

#define TABLE_ADD(tables, table, ...)                                                              \
    table_add(&(tables)->by_id[TABLE_##table], &table##_schema, &(table##_row_type){__VA_ARGS__})

#define TABLE_FIND(tables, table, ...)                                                             \
    ((const table##_row_type *)table_find(&(tables)->by_id[TABLE_##table], &table##_schema,        \
                                          &(table##_row_type){__VA_ARGS__}))

#define TABLE_FOR_EACH(row, tables, table)                                                         \
    for (const table##_row_type *row = TABLE_ROWS(tables, table);                                  \
         row && row != TABLE_ROWS(tables, table) + TABLE_COUNT(tables, table); row++)

void tables_deinit(struct tables *tables);
