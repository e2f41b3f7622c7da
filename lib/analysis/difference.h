// How the shares of functions, objects and fields differ between two profiles.
#pragma once

#include "profile/profile.h"

enum change_subject { CHANGES_OF_FUNCTIONS, CHANGES_OF_OBJECTS, CHANGES_OF_FIELDS };

struct share_change {
    struct name name; // in the list's own names
    double old_share, new_share;
    double noise; // the largest change that sampling alone is likely to explain
};

struct share_changes {
    VECTOR_FIELDS(struct share_change); // those beyond noise first, and then the largest
    struct names names;
    bool is_comparable;  // both profiles have some of this kind
    bool is_noise_known; // otherwise a profile does not say how it was sampled
};

// Leaves out what has not changed at all.
struct share_changes share_changes_of(const struct profile *old, const struct profile *new,
                                      enum change_subject subject);
void share_changes_deinit(struct share_changes *changes);

bool share_change_is_noise(const struct share_change *change);
