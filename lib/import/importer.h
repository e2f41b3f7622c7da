// What the ways of importing share. Private to import.c and this folder.
#pragma once

#include "binary/functions.h"
#include "import/import.h"

// What became of a cost, if not a drop_reason.
enum { COST_USED = DROP_REASON_COUNT };

struct importer {
    const struct foreign_profile *foreign;
    const struct import_options *options;
    const char *input; // for messages
    uint32_t event;    // the one that weighs the code
    uint8_t *statuses; // by cost; each starts as DROP_OTHER_BINARY
    bool lacks_binary;
};

static inline uint64_t importer_weight(const struct importer *importer,
                                       const struct foreign_cost *cost) {
    return foreign_cost_of(importer->foreign, cost, importer->event);
}

static inline uint8_t *importer_status(const struct importer *importer,
                                       const struct foreign_cost *cost) {
    return &importer->statuses[cost - importer->foreign->costs.items];
}

static inline struct name importer_name(const struct importer *importer, struct profile *profile,
                                        struct name foreign) {
    return names_intern(&profile->names, foreign_string(importer->foreign, foreign));
}

// A binary's functions under each name that another profiler may give them.
struct function_finder {
    const struct foreign_profile *foreign;
    struct binary *binary;
    struct name object;                 // what the file calls the binary; zero if it does not say
    struct function_ranges *candidates; // by the id of the file's name for them
};

void finder_init(struct function_finder *finder, const struct foreign_profile *foreign,
                 struct binary *binary);
void finder_deinit(struct function_finder *finder);

// Whether `site` may lie in the binary, by the object that it names.
bool finder_may_hold(const struct function_finder *finder, const struct foreign_site *site);

// The functions that `site` may be in. Borrowed.
struct function_ranges finder_find(const struct function_finder *finder,
                                   const struct foreign_site *site);

// Each fills an empty profile, and sets the status of the costs that it takes. A tree's `finder`
// may be null.
void import_names(const struct importer *importer, struct profile *profile);
void import_tree(const struct importer *importer, const struct function_finder *finder,
                 struct profile *profile);
MUST_USE struct error *import_instructions(const struct importer *importer,
                                           const struct function_finder *finder,
                                           struct profile *profile);

// Keeps a cost's counts of every event, for people to read.
void import_cost(const struct importer *importer, const struct foreign_cost *cost,
                 const char *function, const char *file, uint32_t line, struct profile *profile);
