// perf's description of a sampled memory access: `union perf_mem_data_src`.
#pragma once

#include "perf/sample.h"

// Sets the kind and the source of `access`. False for a prefetch or an instruction fetch.
bool data_source_describe(uint64_t data_source, struct access *access);
