#include "profile/source_tables.h"

// clang-format off
DEFINE_SCHEMA(sources, source_row,
              COLUMN(source_row, function, KEY),
              COLUMN(source_row, file, KEY),
              COLUMN(source_row, line, MAX));

DEFINE_SCHEMA(frames, frame_row,
              COLUMN(frame_row, id, KEY),
              COLUMN(frame_row, parent, KEY),
              COLUMN(frame_row, function, KEY),
              COLUMN(frame_row, self, SUM));
// clang-format on
