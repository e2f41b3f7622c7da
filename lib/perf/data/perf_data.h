// perf.data, read without perf.
//
// A file is a header, the attributes of its events, a run of records, and "features" such as build
// IDs. In pipe mode there is only a short header, and all the rest comes as records. With --threads
// the records continue in files beside the first. Numbers are in the recording host's byte order.
#pragma once

#include "perf/recording.h"

extern const struct recording_format perf_data_format;
