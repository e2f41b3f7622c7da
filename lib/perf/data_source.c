#include "perf/data_source.h"

#include <linux/perf_event.h>

// PERF_MEM_SNOOPX_PEER in its place. Headers before Linux 6.1 lack it.
#define SNOOPX_PEER ((uint64_t)0x02 << 38)

// Neoverse cores do not tell whether a line from a peer's cache was modified, so they give no HITM.
static bool is_cache_to_cache(uint64_t data_source) {
    return data_source >> PERF_MEM_SNOOP_SHIFT & PERF_MEM_SNOOP_HITM || data_source & SNOOPX_PEER;
}

// Newer processors give a level number; older ones, and older kernels, a mask.
static enum memory_source level_source(uint64_t data_source) {
    uint64_t mask = data_source >> PERF_MEM_LVL_SHIFT;
    if (is_cache_to_cache(data_source))
        return SOURCE_OTHER_CORE;
    if (mask & PERF_MEM_LVL_MISS && !(mask & PERF_MEM_LVL_HIT))
        return SOURCE_UNKNOWN;
    switch (data_source >> PERF_MEM_LVLNUM_SHIFT & 0xf) {
    case PERF_MEM_LVLNUM_L1:
    case PERF_MEM_LVLNUM_LFB:
        return SOURCE_L1;
    case PERF_MEM_LVLNUM_L2:
        return SOURCE_L2;
    case PERF_MEM_LVLNUM_L3:
    case PERF_MEM_LVLNUM_L4:
        return SOURCE_L3;
    case PERF_MEM_LVLNUM_RAM:
    case PERF_MEM_LVLNUM_PMEM:
        return SOURCE_MEMORY;
    }
    if (mask & (PERF_MEM_LVL_L1 | PERF_MEM_LVL_LFB))
        return SOURCE_L1;
    if (mask & PERF_MEM_LVL_L2)
        return SOURCE_L2;
    if (mask & (PERF_MEM_LVL_L3 | PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2))
        return SOURCE_L3;
    if (mask & (PERF_MEM_LVL_LOC_RAM | PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2))
        return SOURCE_MEMORY;
    return SOURCE_UNKNOWN;
}

bool data_source_describe(uint64_t data_source, struct access *access) {
    uint64_t operation = data_source >> PERF_MEM_OP_SHIFT;
    access->kind = (operation & PERF_MEM_OP_LOAD ? ACCESS_READ : 0) |
                   (operation & PERF_MEM_OP_STORE ? ACCESS_WRITE : 0);
    if (!access->kind && operation & (PERF_MEM_OP_PFETCH | PERF_MEM_OP_EXEC))
        return false;
    if (data_source >> PERF_MEM_LOCK_SHIFT & PERF_MEM_LOCK_LOCKED)
        access->kind |= ACCESS_ATOMIC | ACCESS_READ | ACCESS_WRITE;
    access->source = level_source(data_source);
    return true;
}
