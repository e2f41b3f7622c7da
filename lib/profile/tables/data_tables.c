#include "profile/tables/data_tables.h"

// clang-format off
DEFINE_SCHEMA(objects, object_row,
              COLUMN(object_row, object, KEY),
              COLUMN(object_row, name, KEY),
              COLUMN(object_row, unit, KEY),
              COLUMN(object_row, kind, MAX),
              COLUMN(object_row, region, MAX),
              COLUMN(object_row, size, MAX));

DEFINE_SCHEMA(placements, placement_row,
              COLUMN(placement_row, build_id, KEY),
              COLUMN(placement_row, object, KEY),
              COLUMN(placement_row, address, MAX));

DEFINE_SCHEMA(accesses, access_row,
              COLUMN(access_row, object, KEY),
              COLUMN(access_row, offset, KEY),
              COLUMN(access_row, size, KEY),
              COLUMN(access_row, kind, KEY),
              COLUMN(access_row, process, KEY),
              COLUMN(access_row, thread, KEY),
              COLUMN(access_row, function, KEY),
              COLUMN(access_row, file, KEY),
              COLUMN(access_row, line, KEY),
              COLUMN(access_row, count, SUM),
              COLUMN(access_row, observations, MAX));

DEFINE_SCHEMA(pairs, pair_row,
              COLUMN(pair_row, first, KEY),
              COLUMN(pair_row, second, KEY),
              COLUMN(pair_row, count, SUM));

DEFINE_SCHEMA(traffic, traffic_row,
              COLUMN(traffic_row, region, KEY),
              COLUMN(traffic_row, size, KEY),
              COLUMN(traffic_row, kind, KEY),
              COLUMN(traffic_row, source, KEY),
              COLUMN(traffic_row, process, KEY),
              COLUMN(traffic_row, thread, KEY),
              COLUMN(traffic_row, count, SUM),
              COLUMN(traffic_row, latency, SUM));
// clang-format on
