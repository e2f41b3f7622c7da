// What `hearth convert` says about the samples that it used and dropped.
#pragma once

#include "analysis/time_shares.h"
#include "tally/tally.h"

struct written_profile {
    char *path;
    size_t functions, objects;
};

struct outcome {
    struct account account;
    char *drop_places[DROP_REASON_COUNT]; // the binaries concerned, or null
    VECTOR(struct run) sources;           // one run for each method and event
    VECTOR(struct written_profile) profiles;
    struct profile tables_of_runs; // of all those profiles together, to tell where the time went
    bool is_for_gcc;
    bool is_for_reading; // made without the binary, so not for the compiler
};

// All zero is empty. These add to it.
void outcome_add_tally(struct outcome *outcome, struct tally *tally);
void outcome_add_import(struct outcome *outcome, const struct run *run);

// Warns if the profile has too few samples.
void outcome_add_profile(struct outcome *outcome, const struct profile *profile, const char *path,
                         bool keeps_data, struct warnings *warnings);

void outcome_deinit(struct outcome *outcome);

// Prints the summary and the warnings on standard error, and empties the list. If most samples were
// dropped, that comes first.
void outcome_print(const struct outcome *outcome, struct warnings *warnings);

void outcome_print_json(const struct outcome *outcome);
