#include "profile/tables/machine_tables.h"

// clang-format off
#define SPAN_COLUMNS                 \
    COLUMN(span_row, build_id, KEY), \
    COLUMN(span_row, from, KEY),     \
    COLUMN(span_row, to, KEY),       \
    COLUMN(span_row, count, SUM)

DEFINE_SCHEMA(ranges, span_row, SPAN_COLUMNS);
DEFINE_SCHEMA(branches, span_row, SPAN_COLUMNS);

DEFINE_SCHEMA(blocks, block_row,
              COLUMN(block_row, function, KEY),
              COLUMN(block_row, unit, KEY),
              COLUMN(block_row, block, KEY),
              COLUMN(block_row, size, MAX),
              COLUMN(block_row, count, SUM));

DEFINE_SCHEMA(edges, edge_row,
              COLUMN(edge_row, function, KEY),
              COLUMN(edge_row, unit, KEY),
              COLUMN(edge_row, from, KEY),
              COLUMN(edge_row, to, KEY),
              COLUMN(edge_row, count, SUM));
// clang-format on
