#include "perf/load_latency.h"

// A term with no value is 1.
static uint64_t term_value(struct text name, const char *term) {
    uint64_t value = 1;
    if (!text_take_through(&name, term))
        return 0;
    if (text_take_prefix(&name, "=0x"))
        text_take_hex(&name, &value);
    else if (text_take_prefix(&name, "="))
        text_take_decimal(&name, &value);
    return value;
}

bool event_name_filters_latency(struct text name) {
    return term_value(name, "ldlat") > LEAST_LDLAT || // Intel's PEBS and AMD's IBS
           term_value(name, "load_latency_gt_") || term_value(name, "LOAD_LATENCY_GT_") ||
           term_value(name, "l3missonly") || // IBS
           term_value(name, "min_latency");  // Arm's SPE
}
