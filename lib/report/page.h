// The facts of a profile as one HTML page, which loads nothing else.
#pragma once

#include "report/json.h"

void page_write(json_object *facts, const char *title, struct buffer *out);
