// The words for a data access, shared by the recorder, the converter and the profile. Recordings
// and profiles store these numbers, so they must not change.
#pragma once

// Bits. A read-modify-write has both READ and WRITE; with neither, the kind is not known.
enum access_kind {
    ACCESS_READ = 1,
    ACCESS_WRITE = 2,
    ACCESS_ATOMIC = 4,
};

enum region {
    REGION_UNKNOWN,
    REGION_READ_ONLY, // the profiled binary's constants, RELRO included
    REGION_STATIC,    // the profiled binary's .data and .bss
    REGION_HEAP,      // and other memory that the program mapped for itself
    REGION_STACK,
    REGION_THREAD_LOCAL,
    REGION_OTHER_BINARY,
    REGION_COUNT
};

// What served an access, where the hardware says.
enum memory_source {
    SOURCE_UNKNOWN,
    SOURCE_L1,
    SOURCE_L2,
    SOURCE_L3,
    SOURCE_OTHER_CORE, // a line from another core's cache
    SOURCE_MEMORY,
    SOURCE_COUNT
};
