#include "profile/tables/run_tables.h"

// clang-format off
DEFINE_SCHEMA(runs, run_row,
              COLUMN(run_row, run, KEY),
              COLUMN(run_row, binary, KEY),
              COLUMN(run_row, build_id, KEY),
              COLUMN(run_row, method, KEY),
              COLUMN(run_row, event, KEY),
              COLUMN(run_row, samples, SUM),
              COLUMN(run_row, used, SUM),
              COLUMN(run_row, branches, SUM),
              COLUMN(run_row, lost, SUM));

DEFINE_SCHEMA(drops, drop_row,
              COLUMN(drop_row, run, KEY),
              COLUMN(drop_row, reason, KEY),
              COLUMN(drop_row, count, SUM));
// clang-format on
