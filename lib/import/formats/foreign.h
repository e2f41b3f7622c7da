// What another profiler counted, by function, line or instruction. All zero is empty.
#pragma once

#include "support/containers/names.h"
#include "support/io/stream.h"
#include "support/origin.h"

// Each part is zero where the file does not give it.
struct foreign_site {
    struct name object, file;
    struct name function;  // usually demangled
    struct name signature; // the same with its parameters, where the file has both
    uint32_t line;
    uint64_t address; // at link time
};

struct foreign_count {
    uint32_t event;
    uint64_t count;
};

struct foreign_cost {
    struct foreign_site site;
    size_t first_count, end_count; // in the profile's `counts`
    size_t caller;                 // in a tree: the index of an earlier cost + 1, or 0 at a root
};

struct foreign_branch {
    struct foreign_site from, to;
    uint64_t count;
};

DEFINE_VECTOR(foreign_branches, struct foreign_branch);

struct foreign_profile {
    struct names names;
    const char *method;
    uint64_t id;         // a hash of the counts
    struct name program; // as it was run
    bool is_tree;        // of whole functions
    VECTOR(struct name) events;
    VECTOR(struct foreign_cost) costs;
    VECTOR(struct foreign_count) counts;
    struct foreign_branches calls, jumps;
};

// Whether an input that starts with `head` is the output of Cachegrind, Callgrind or VTune.
bool foreign_recognizes(struct text head);

// Reads such an input. Errors and warnings name it.
MUST_USE struct error *foreign_read(struct foreign_profile *profile, struct stream *input,
                                    struct warnings *warnings);
void foreign_deinit(struct foreign_profile *profile);

uint64_t foreign_cost_of(const struct foreign_profile *profile, const struct foreign_cost *cost,
                         uint32_t event);

static inline const char *foreign_string(const struct foreign_profile *profile, struct name name) {
    return names_string(&profile->names, name);
}
