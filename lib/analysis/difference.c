#include "analysis/difference.h"

#include "analysis/sufficiency.h"

#include <math.h>

// In standard errors. A profile has hundreds of rows, of which some would pass two by luck.
static const double noise_width = 3.5;

struct counts {
    uint64_t of[2];
};

DEFINE_MAP(name_totals, struct name, struct counts, name_hash, name_equal);

struct tally {
    struct names *names;
    struct name_totals by_name;
    struct counts total;
};

static void add(struct tally *tally, int side, const char *name, uint64_t count) {
    count_add(&name_totals_slot(&tally->by_name, names_intern(tally->names, name))->of[side],
              count);
    count_add(&tally->total.of[side], count);
}

static void add_profile(struct tally *tally, int side, const struct profile *profile,
                        enum change_subject subject) {
    const struct names *names = &profile->names;
    if (subject == CHANGES_OF_FUNCTIONS) {
        VECTOR_FOR_EACH (root, &profile->roots)
            add(tally, side, names_string(names, root->samples->name), root->samples->total);
    } else if (subject == CHANGES_OF_OBJECTS) {
        TABLE_FOR_EACH (access, &profile->tables, accesses)
            add(tally, side, names_string(names, access->object), access->count);
    } else {
        TABLE_FOR_EACH (field, &profile->tables, fields) {
            SCOPED(freep) char *name = xasprintf("%s.%s", names_string(names, field->type),
                                                 names_string(names, field->name));
            add(tally, side, name, saturating_add(field->reads, field->writes));
        }
    }
}

// How many independent looks the counts stand for. At worst, each look fell wholly on one row.
static double looks_of(const struct profile *profile, uint64_t total) {
    enum count_origin origin = profile_count_origin(profile);
    if (origin != COUNTS_SAMPLED)
        return INFINITY;
    return (double)max_u64(min_u64(profile_sufficiency(profile).observations, total), 1);
}

static bool knows_noise(const struct profile *profile) {
    enum count_origin origin = profile_count_origin(profile);
    return origin == COUNTS_SAMPLED || origin == COUNTS_EXACT;
}

bool share_change_is_noise(const struct share_change *change) {
    return fabs(change->new_share - change->old_share) <= change->noise;
}

static int change_compare(const void *left, const void *right, void *names) {
    const struct share_change *a = left, *b = right;
    int order = COMPARE(share_change_is_noise(a), share_change_is_noise(b));
    order = order ? order
                  : COMPARE(fabs(b->new_share - b->old_share), fabs(a->new_share - a->old_share));
    return order ? order : names_compare(names, a->name, b->name);
}

struct share_changes share_changes_of(const struct profile *old, const struct profile *new,
                                      enum change_subject subject) {
    struct share_changes changes = {.is_noise_known = knows_noise(old) && knows_noise(new)};
    struct tally tally = {.names = &changes.names};
    add_profile(&tally, 0, old, subject);
    add_profile(&tally, 1, new, subject);
    changes.is_comparable = tally.total.of[0] && tally.total.of[1];
    double old_weight = 1 / looks_of(old, tally.total.of[0]);
    double new_weight = 1 / looks_of(new, tally.total.of[1]);
    MAP_FOR_EACH (entry, &tally.by_name) {
        if (!changes.is_comparable)
            break;
        double before = (double)entry->value.of[0] / (double)tally.total.of[0];
        double after = (double)entry->value.of[1] / (double)tally.total.of[1];
        // If nothing changed, the profile with more looks knows the share better.
        double weight = old_weight + new_weight;
        double pooled = weight ? (before * new_weight + after * old_weight) / weight : 0;
        double noise = noise_width * sqrt(pooled * (1 - pooled) * weight) + weight;
        if (before != after)
            VECTOR_PUSH(&changes, (struct share_change){entry->key, before, after, noise});
    }
    VECTOR_SORT_WITH(&changes, change_compare, &changes.names);
    name_totals_deinit(&tally.by_name);
    return changes;
}

void share_changes_deinit(struct share_changes *changes) {
    names_deinit(&changes->names);
    vector_deinit(changes);
}
