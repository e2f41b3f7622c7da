// The text that `perf script` and `perf report -D` print.
//
// Neither says which fields it has, so each line is read by the look of its words, and never by
// column where that can be helped. perf prints in time order, so position orders the records.
#pragma once

#include "perf/recording.h"

extern const struct recording_format script_format;
