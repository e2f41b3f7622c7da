#include "profile/tables/thread_tables.h"

// clang-format off
DEFINE_SCHEMA(heap_accesses, access_row,
              COLUMN(access_row, process, KEY),
              COLUMN(access_row, address, KEY),
              COLUMN(access_row, object, KEY),
              COLUMN(access_row, offset, KEY),
              COLUMN(access_row, field, KEY),
              COLUMN(access_row, size, KEY),
              COLUMN(access_row, kind, KEY),
              COLUMN(access_row, thread, KEY),
              COLUMN(access_row, function, KEY),
              COLUMN(access_row, file, KEY),
              COLUMN(access_row, line, KEY),
              COLUMN(access_row, count, SUM),
              COLUMN(access_row, observations, MAX));

#define EVENT_COLUMNS(event)                \
    COLUMN(order_row, event.address, KEY),  \
    COLUMN(order_row, event.object, KEY),   \
    COLUMN(order_row, event.file, KEY),     \
    COLUMN(order_row, event.line, KEY),     \
    COLUMN(order_row, event.is_write, KEY)

DEFINE_SCHEMA(orders, order_row,
              COLUMN(order_row, process, KEY),
              COLUMN(order_row, thread, KEY),
              EVENT_COLUMNS(first),
              EVENT_COLUMNS(second),
              COLUMN(order_row, is_fenced, KEY),
              COLUMN(order_row, is_looped, KEY),
              COLUMN(order_row, is_guarded, KEY),
              COLUMN(order_row, count, SUM));

DEFINE_SCHEMA(heaps, heap_row,
              COLUMN(heap_row, process, KEY),
              COLUMN(heap_row, accesses, SUM),
              COLUMN(heap_row, branches, SUM),
              COLUMN(heap_row, allocator_branches, SUM),
              COLUMN(heap_row, pages, MAX));
// clang-format on
