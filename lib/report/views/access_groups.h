// Sums of accesses that agree in some of their columns. Private to lib/report.
#pragma once

#include "report/views/views.h"

enum group_column {
    BY_PLACE = 1,  // offset and size
    BY_SITE = 2,   // function, file and line
    BY_THREAD = 4, // process and thread, and the kind of access
    ON_HEAP = 8,   // no column, but the choice of accesses: an object is then a type
};

struct access_group {
    struct access_row key; // zero in the columns that are not grouped by
    struct access_sum sum;
};

DEFINE_VECTOR(access_groups, struct access_group);

// Groups by object and by `columns`. Sorted by the object's id, and hottest first within it.
struct access_groups access_groups_of(const struct subject *subject, unsigned columns);

// Sets `key` to the list of the groups of `object`, which were made with `columns`.
void set_access_groups(const struct subject *subject, json_object *row, const char *key,
                       const struct access_groups *groups, unsigned columns, struct name object);
