#include "profile/tables/type_tables.h"

// clang-format off
DEFINE_SCHEMA(types, type_row,
              COLUMN(type_row, type, KEY),
              COLUMN(type_row, type_size, KEY),
              COLUMN(type_row, form, MAX),
              COLUMN(type_row, alignment, MAX),
              COLUMN(type_row, accesses, SUM),
              COLUMN(type_row, reads, SUM),
              COLUMN(type_row, writes, SUM),
              COLUMN(type_row, on_heap, SUM));

DEFINE_SCHEMA(fields, field_row,
              COLUMN(field_row, type, KEY),
              COLUMN(field_row, type_size, KEY),
              COLUMN(field_row, offset, KEY),
              COLUMN(field_row, bit, KEY),
              COLUMN(field_row, name, KEY),
              COLUMN(field_row, declared, KEY),
              COLUMN(field_row, size, MAX),
              COLUMN(field_row, bits, MAX),
              COLUMN(field_row, alignment, MAX),
              COLUMN(field_row, is_fixed, MAX),
              COLUMN(field_row, reads, SUM),
              COLUMN(field_row, writes, SUM));

DEFINE_SCHEMA(visits, visit_row,
              COLUMN(visit_row, type, KEY),
              COLUMN(visit_row, type_size, KEY),
              COLUMN(visit_row, start, KEY),
              COLUMN(visit_row, offsets, KEY),
              COLUMN(visit_row, count, SUM));

DEFINE_SCHEMA(typing, typing_row,
              COLUMN(typing_row, region, KEY),
              COLUMN(typing_row, accesses, SUM),
              COLUMN(typing_row, typed, SUM),
              COLUMN(typing_row, in_fields, SUM));
// clang-format on
