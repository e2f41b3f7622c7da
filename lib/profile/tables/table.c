#include "profile/tables/table.h"

static size_t column_size(const struct column *column) {
    return column->type == COLUMN_U64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

uint64_t column_get(const struct column *column, const void *row) {
    const char *field = (const char *)row + column->offset;
    return column->type == COLUMN_U64 ? *(const uint64_t *)field : *(const uint32_t *)field;
}

void column_set(const struct column *column, void *row, uint64_t value) {
    if (column->type != COLUMN_U64)
        value = min_u64(value, UINT32_MAX);
    memcpy((char *)row + column->offset, &value, column_size(column));
}

static uint64_t key_hash(const struct schema *schema, const void *row) {
    uint64_t hash = 0;
    for (size_t i = 0; i < schema->column_count; i++)
        if (schema->columns[i].role == COLUMN_KEY)
            hash = hash_combine(hash, column_get(&schema->columns[i], row));
    return hash;
}

static bool keys_equal(const struct schema *schema, const void *a, const void *b) {
    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];
        if (column->role == COLUMN_KEY && column_get(column, a) != column_get(column, b))
            return false;
    }
    return true;
}

// Leaves `hash` at the free place in the index when there is no such row.
static void *table_probe(const struct table *table, const struct schema *schema, const void *row,
                         uint64_t *hash) {
    const uint64_t *number;
    for (*hash = key_hash(schema, row); (number = u64_map_find(&table->index, *hash)); ++*hash) {
        char *known = table->rows + (*number - 1) * schema->row_size;
        if (keys_equal(schema, known, row))
            return known;
    }
    return NULL;
}

static void row_combine(const struct schema *schema, void *into, const void *row) {
    for (size_t i = 0; i < schema->column_count; i++) {
        const struct column *column = &schema->columns[i];
        uint64_t old = column_get(column, into), added = column_get(column, row);
        if (column->role == COLUMN_SUM)
            column_set(column, into, saturating_add(old, added));
        else if (column->role == COLUMN_MAX)
            column_set(column, into, max_u64(old, added));
    }
}

void table_add(struct table *table, const struct schema *schema, const void *row) {
    uint64_t hash;
    void *known = table_probe(table, schema, row, &hash);
    if (known) {
        row_combine(schema, known, row);
        return;
    }
    if (table->count == table->capacity)
        table->rows = vector_grow(table->rows, &table->capacity, 8, schema->row_size);
    memcpy(table->rows + table->count * schema->row_size, row, schema->row_size);
    *u64_map_slot(&table->index, hash) = ++table->count;
}

const void *table_find(const struct table *table, const struct schema *schema, const void *row) {
    uint64_t hash;
    return table_probe(table, schema, row, &hash);
}

void table_deinit(struct table *table) {
    free(table->rows);
    u64_map_deinit(&table->index);
    *table = (struct table){0};
}
