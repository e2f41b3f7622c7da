#include "profile/tables/source_tables.h"

// clang-format off
DEFINE_SCHEMA(sources, source_row,
              COLUMN(source_row, function, KEY),
              COLUMN(source_row, file, KEY),
              COLUMN(source_row, line, MAX));

DEFINE_SCHEMA(strays, stray_row,
              COLUMN(stray_row, function, KEY),
              COLUMN(stray_row, offset, KEY),
              COLUMN(stray_row, file, KEY),
              COLUMN(stray_row, line, MAX));

DEFINE_SCHEMA(units, unit_row,
              COLUMN(unit_row, file, KEY),
              COLUMN(unit_row, unit, KEY));

DEFINE_SCHEMA(frames, frame_row,
              COLUMN(frame_row, id, KEY),
              COLUMN(frame_row, parent, KEY),
              COLUMN(frame_row, function, KEY),
              COLUMN(frame_row, self, SUM));

DEFINE_SCHEMA(costs, cost_row,
              COLUMN(cost_row, function, KEY),
              COLUMN(cost_row, file, KEY),
              COLUMN(cost_row, line, KEY),
              COLUMN(cost_row, event, KEY),
              COLUMN(cost_row, count, SUM));
// clang-format on
