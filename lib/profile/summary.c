#include "profile/summary.h"

#include "profile/merge.h"

static const uint32_t cutoffs[SUMMARY_ENTRY_COUNT] = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
};

// Equal counts are taken together, so they are gathered as count -> number of lines.
static void gather_lines(struct summary *summary, struct u64_map *groups,
                         const struct samples *samples) {
    VECTOR_FOR_EACH (line, &samples->lines) {
        summary->total = saturating_add(summary->total, line->count);
        summary->most_count = max_u64(summary->most_count, line->count);
        ++*u64_map_slot(groups, line->count);
    }
    summary->lines += samples->lines.count;
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        if (!(inlinee->samples->attributes & SAMPLES_COPIED_INTO_BASE))
            gather_lines(summary, groups, inlinee->samples);
}

static int compare_groups(const void *left, const void *right) {
    const struct u64_map_entry *a = left, *b = right;
    return COMPARE(b->key, a->key);
}

static void fill_entries(struct summary *summary, const struct u64_map *groups) {
    SCOPED(vector_deinit) VECTOR(struct u64_map_entry) falling = {0};
    MAP_FOR_EACH (group, groups)
        VECTOR_PUSH(&falling, *group);
    VECTOR_SORT(&falling, compare_groups);

    struct summary_entry entry = {0};
    uint64_t sum = 0;
    for (size_t i = 0, taken = 0; i < SUMMARY_ENTRY_COUNT; i++) {
        entry.cutoff = cutoffs[i];
        uint64_t wanted = (__uint128_t)summary->total * entry.cutoff / SUMMARY_SCALE;
        for (; sum < wanted && taken < falling.count; taken++) {
            const struct u64_map_entry *group = &falling.items[taken];
            sum = saturating_add(sum, saturating_multiply(group->key, group->value));
            entry.least_count = group->key;
            entry.lines += group->value;
        }
        summary->entries[i] = entry;
    }
}

struct summary summary_of_contexts(const struct profile *profile) {
    struct summary summary = {.functions = profile->roots.count};
    SCOPED(u64_map_deinit) struct u64_map groups = {0};
    VECTOR_FOR_EACH (root, &profile->roots) {
        summary.most_head = max_u64(summary.most_head, root->samples->head);
        gather_lines(&summary, &groups, root->samples);
    }
    fill_entries(&summary, &groups);
    return summary;
}

struct function_line {
    struct name function;
    struct location at;
};

DEFINE_BYTES_MAP(line_totals, struct function_line, uint64_t);

static void total_lines(struct line_totals *totals, const struct samples *samples) {
    VECTOR_FOR_EACH (line, &samples->lines)
        if (line->count)
            count_add(line_totals_slot(totals, (struct function_line){samples->name, line->at}),
                      line->count);
    VECTOR_FOR_EACH (inlinee, &samples->inlinees)
        total_lines(totals, inlinee->samples);
}

struct summary summary_of_source_lines(const struct profile *profile) {
    SCOPED(line_totals_deinit) struct line_totals totals = {0};
    VECTOR_FOR_EACH (root, &profile->roots)
        total_lines(&totals, root->samples);
    struct summary summary = {0};
    SCOPED(u64_map_deinit) struct u64_map groups = {0};
    MAP_FOR_EACH (line, &totals) {
        count_add(&summary.total, line->value);
        ++*u64_map_slot(&groups, line->value);
    }
    fill_entries(&summary, &groups);
    return summary;
}

struct summary summary_of(const struct profile *profile) {
    if (!profile->traits.full_contexts)
        return summary_of_contexts(profile);
    SCOPED(profile_deinit) struct profile flat = {0};
    VECTOR_FOR_EACH (root, &profile->roots)
        samples_merge(&flat, profile_function(&flat, root->samples->name), root->samples);
    return summary_of_contexts(&flat);
}

uint64_t summary_threshold(const struct summary *summary, uint32_t cutoff) {
    size_t i = 0;
    while (i + 1 < SUMMARY_ENTRY_COUNT && summary->entries[i].cutoff < cutoff)
        i++;
    return summary->entries[i].least_count;
}
