#include "analysis/sufficiency.h"
#include "layout/keys.h"
#include "layout/usage.h"
#include "profile/summary.h"

static void plan_data(struct plan *plan, const struct profile *profile) {
    SCOPED(usages_deinit) struct usages usages = {0};
    usages_collect(&usages, profile);
    usages_find_owners(&usages, profile);
    usages_rank(&usages, profile, plan);
    bool untouched_is_cold = profile_shows_cold_data(profile);
    VECTOR_FOR_EACH (usage, &usages) {
        if (!usage->accesses && untouched_is_cold)
            VECTOR_PUSH(&plan->cold, (struct bare_key){usage->key});
        else if (!usage->accesses)
            VECTOR_PUSH(&plan->quiet, (struct bare_key){usage->key});
    }
    VECTOR_SORT(&plan->hot, key_compare);
    VECTOR_SORT(&plan->cold, key_compare);
    VECTOR_SORT(&plan->quiet, key_compare);
}

// A vtable_use with no count.
struct vtable_site_key {
    uint64_t key, discriminator, vtable;
};

DEFINE_BYTES_MAP(vtable_counts, struct vtable_site_key, uint64_t);

static uint64_t function_key(const struct profile *profile, struct name name) {
    struct text text = text_from(names_string(&profile->names, name));
    uint64_t guid;
    return profile->traits.md5_names && text_to_decimal(text, &guid) ? guid : key_of_function(text);
}

// The plugin meets a call before it is inlined or duplicated, so all its copies are summed.
static void count_vtables(const struct profile *profile, const struct samples *samples,
                          struct vtable_counts *counts) {
    enum { FLOW_SENSITIVE_BASE_MASK = 0xff };
    VECTOR_FOR_EACH (site, &samples->vtable_sites) {
        uint64_t function = function_key(profile, samples->name);
        struct vtable_site_key anywhere = {.key = key_of_every_line(function)};
        struct vtable_site_key key = {
            .key = key_of_line(function, site->at.line),
            .discriminator = site->at.discriminator,
        };
        if (profile->traits.flow_sensitive)
            key.discriminator &= FLOW_SENSITIVE_BASE_MASK;
        VECTOR_FOR_EACH (vtable, &site->vtables) {
            key.vtable = anywhere.vtable = function_key(profile, vtable->name);
            count_add(vtable_counts_slot(counts, key), vtable->count);
            count_add(vtable_counts_slot(counts, anywhere), vtable->count);
        }
    }
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        count_vtables(profile, inlinee->samples, counts);
}

static int vtable_use_compare(const void *left, const void *right) {
    const struct vtable_use *a = left, *b = right;
    if (a->key != b->key)
        return COMPARE(a->key, b->key);
    return a->discriminator != b->discriminator ? COMPARE(a->discriminator, b->discriminator)
                                                : COMPARE(a->vtable, b->vtable);
}

static void find_reached(const struct profile *profile, const struct samples *samples,
                         struct u64_map *names) {
    if (samples->total)
        u64_map_slot(names, samples->name.id);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        find_reached(profile, inlinee->samples, names);
}

static void plan_code(struct plan *plan, const struct profile *profile) {
    SCOPED(u64_map_deinit) struct u64_map totals = {0}, reached = {0};
    SCOPED(vtable_counts_deinit) struct vtable_counts vtables = {0};
    VECTOR_FOR_EACH (root, &profile->roots) {
        count_add(u64_map_slot(&totals, function_key(profile, root->samples->name)),
                  root->samples->total);
        count_vtables(profile, root->samples, &vtables);
        find_reached(profile, root->samples, &reached);
    }
    MAP_FOR_EACH (name, &reached)
        VECTOR_PUSH(&plan->reached,
                    (struct bare_key){function_key(profile, (struct name){name->key})});
    VECTOR_SORT(&plan->reached, key_compare);
    MAP_FOR_EACH (total, &totals)
        if (total->value)
            VECTOR_PUSH(&plan->functions, (struct function_heat){total->key, total->value});
    MAP_FOR_EACH (use, &vtables)
        VECTOR_PUSH(&plan->vtable_uses, (struct vtable_use){use->key.key, use->key.discriminator,
                                                            use->key.vtable, use->value});
    VECTOR_SORT(&plan->functions, key_compare);
    VECTOR_SORT(&plan->vtable_uses, vtable_use_compare);
}

static void plan_thresholds(struct plan *plan, const struct profile *profile) {
    struct summary summary = summary_of_source_lines(profile);
    for (struct summary_entry *entry = summary.entries;
         entry < summary.entries + SUMMARY_ENTRY_COUNT; entry++)
        VECTOR_PUSH(&plan->thresholds,
                    (struct count_threshold){entry->cutoff, entry->least_count, entry->lines});
}

void plan_build(struct plan *plan, const struct profile *profile) {
    plan_data(plan, profile);
    plan_code(plan, profile);
    plan_thresholds(plan, profile);
    plan_blocks(plan, profile);
}

void plan_deinit(struct plan *plan) {
#define DEINIT(vector) vector_deinit(&plan->vector);
    PLAN_VECTORS(DEINIT)
#undef DEINIT
}
