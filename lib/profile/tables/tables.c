#include "profile/tables/tables.h"

#define SCHEMA_ADDRESS(table, row_type) &table##_schema,
const struct schema *const table_schemas[TABLE_ID_COUNT] = {ALL_TABLES(SCHEMA_ADDRESS)};

void tables_deinit(struct tables *tables) {
    for (size_t id = 0; id < TABLE_ID_COUNT; id++)
        table_deinit(&tables->by_id[id]);
}
