// The facts of a profile as text, view by view.
#pragma once

#include "report/json.h"

// In the order of the bits that choose them.
#define VIEW_NAMES                                                                                 \
    "summary|functions|tree|lines|objects|layout|sharing|statistics|misses|staleness|fields|"      \
    "cycles|heap|diff"

unsigned view_bit(const char *name);

// With no view chosen, gives an overview: the views that have something to say, in brief.
void terminal_write(json_object *facts, unsigned views, struct buffer *out);

// Deletes the facts that belong to none of `views`.
void facts_keep_views(json_object *facts, unsigned views);
