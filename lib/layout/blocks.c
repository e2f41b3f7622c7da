// Gathers a second round's counts by function, for the plugin to lay out their blocks.
#include "layout/keys.h"

static struct function_blocks identify(const struct profile *profile, struct name function,
                                       struct name unit) {
    return (struct function_blocks){
        .key = key_of_function(text_from(names_string(&profile->names, function))),
        .unit = key_of_unit(text_from(names_string(&profile->names, unit)))};
}

// A block, or an edge.
struct item {
    struct function_blocks function;
    uint32_t is_edge, from, to, size;
    uint64_t count;
};

static int function_compare(const struct function_blocks *a, const struct function_blocks *b) {
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->unit, b->unit);
}

static int item_compare(const void *left, const void *right) {
    const struct item *a = left, *b = right;
    int order = function_compare(&a->function, &b->function);
    return order                      ? order
           : a->is_edge != b->is_edge ? COMPARE(a->is_edge, b->is_edge)
           : a->from != b->from       ? COMPARE(a->from, b->from)
                                      : COMPARE(a->to, b->to);
}

void plan_blocks(struct plan *plan, const struct profile *profile) {
    SCOPED(vector_deinit) VECTOR(struct item) items = {0};
    TABLE_FOR_EACH (row, &profile->tables, blocks)
        VECTOR_PUSH(&items, (struct item){identify(profile, row->function, row->unit), false,
                                          row->block, 0, row->size, row->count});
    TABLE_FOR_EACH (row, &profile->tables, edges)
        VECTOR_PUSH(&items, (struct item){identify(profile, row->function, row->unit), true,
                                          row->from, row->to, 0, row->count});
    VECTOR_SORT(&items, item_compare);
    VECTOR_FOR_EACH (item, &items) {
        if (item == items.items || function_compare(&item[-1].function, &item->function))
            VECTOR_PUSH(&plan->layouts,
                        (struct function_blocks){item->function.key, item->function.unit,
                                                 .first_block = plan->blocks.count,
                                                 .first_edge = plan->edges.count});
        if (item->is_edge) {
            VECTOR_PUSH(&plan->edges, (struct block_edge){item->from, item->to, item->count});
            VECTOR_LAST(&plan->layouts)->edge_count++;
        } else {
            VECTOR_PUSH(&plan->blocks, (struct block_heat){item->size, item->count});
            VECTOR_LAST(&plan->layouts)->block_count++;
        }
    }
}

bool plan_block_counts(const struct plan *plan, struct text function, struct text unit,
                       struct block_counts *counts) {
    struct function_blocks wanted = {.key = key_of_function(function), .unit = key_of_unit(unit)};
    size_t i = VECTOR_BISECT(layout, &plan->layouts, function_compare(layout, &wanted) < 0);
    if (i == plan->layouts.count || function_compare(&plan->layouts.items[i], &wanted))
        return false;
    struct function_blocks found = plan->layouts.items[i];
    if ((uint64_t)found.first_block + found.block_count > plan->blocks.count ||
        (uint64_t)found.first_edge + found.edge_count > plan->edges.count)
        return false;
    *counts = (struct block_counts){plan->blocks.items + found.first_block, found.block_count,
                                    found.edge_count ? plan->edges.items + found.first_edge : NULL,
                                    found.edge_count};
    return true;
}
