// Tells the events that sample only slow loads.
#pragma once

#include "support/text/text.h"

// Intel's `mem-loads` has this threshold by default. No load is so fast, so it filters nothing.
enum { LEAST_LDLAT = 3 };

// Goes by the terms in the name, as in cpu/mem-loads,ldlat=30/P.
bool event_name_filters_latency(struct text name);
