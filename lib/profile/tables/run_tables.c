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
              COLUMN(run_row, lost, SUM),
              COLUMN(run_row, observations, MAX),
              COLUMN(run_row, latency_filtered, MAX));

DEFINE_SCHEMA(drops, drop_row,
              COLUMN(drop_row, run, KEY),
              COLUMN(drop_row, reason, KEY),
              COLUMN(drop_row, count, SUM));

DEFINE_SCHEMA(halves, halves_row,
              COLUMN(halves_row, binary, KEY),
              COLUMN(halves_row, build_id, KEY),
              COLUMN(halves_row, address, KEY),
              COLUMN(halves_row, first, SUM),
              COLUMN(halves_row, second, SUM));

// The profiles of one recording's several binaries each hold the same rows, which must not add up.
DEFINE_SCHEMA(times, time_row,
              COLUMN(time_row, recording, KEY),
              COLUMN(time_row, binary, KEY),
              COLUMN(time_row, amount, MAX),
              COLUMN(time_row, without_lines, MAX));
// clang-format on
