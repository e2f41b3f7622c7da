// Tables of data accesses. Rows name an object by its key, which survives a rebuild.
#pragma once

#include "profile/tables/table.h"
#include "support/access.h"

#define DATA_TABLES(X)                                                                             \
    X(objects, object_row)                                                                         \
    X(placements, placement_row)                                                                   \
    X(accesses, access_row)                                                                        \
    X(pairs, pair_row)                                                                             \
    X(traffic, traffic_row)

enum object_kind {
    OBJECT_GLOBAL,
    OBJECT_STATIC,
    OBJECT_LITERAL, // known by its bytes: a string, or a table that the compiler made
    OBJECT_UNNAMED, // the rest of a section: jump tables, constant pools, the GOT
};

// Every static object of the profiled binary, touched or not.
struct object_row {
    struct name object;
    struct name name; // the symbol; for the last two kinds, a description
    struct name unit; // the source file of a static
    uint32_t kind;    // enum object_kind
    uint32_t region;  // enum region
    uint64_t size;
};

// Where a touched object lay in one build.
struct placement_row {
    struct name build_id;
    struct name object;
    uint64_t address;
};

struct access_row {
    struct name object;
    uint64_t offset;
    uint32_t size;    // 0 when not known
    uint32_t kind;    // enum access_kind
    uint64_t process; // one address space of one run; only its threads can share the object
    uint32_t thread;
    struct name function; // innermost, with the file and line of the instruction
    struct name file;
    uint32_t line;
    uint64_t count;
    uint64_t observations; // the bursts or separate samples that saw it; 0 if not known

    // Only outside static data, where `object` is a type, or empty if that is not known.
    uint64_t address;
    struct name field;
};

// Objects that one thread touched close together in time. `first` sorts before `second`.
struct pair_row {
    struct name first, second;
    uint64_t count;
};

// Every access, static or not.
struct traffic_row {
    uint32_t region; // enum region
    uint32_t size, kind;
    uint32_t source; // enum memory_source
    uint64_t process;
    uint32_t thread;
    uint64_t count;
    uint64_t latency; // the sum in cycles, where the hardware gives it
};
