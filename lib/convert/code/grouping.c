#include "convert/code/generator.h"

static void group_flat(struct binary *binary, const struct counts *counts,
                       struct raw_group *group) {
    MAP_FOR_EACH (entry, &counts->ranges)
        if (entry->value && binary_runs_straight(binary, entry->key.first, entry->key.last))
            VECTOR_PUSH(&group->ranges,
                        (struct span){entry->key.first, entry->key.last, entry->value});
    MAP_FOR_EACH (entry, &counts->branches) {
        struct span branch = {entry->key.from, entry->key.to, entry->value};
        if (!binary_instruction_at(binary, branch.from))
            branch.from = ADDRESS_EXTERNAL;
        if (branch.count && binary_instruction_at(binary, branch.to))
            VECTOR_PUSH(&group->branches, branch);
    }
}

void group_counts(struct generator *generator, const struct counts *counts,
                  struct raw_profile *raw) {
    prefetch_code(generator->binary, counts, generator->options->threads);
    group_flat(generator->binary, counts, VECTOR_APPEND(&raw->groups));
    VECTOR_FOR_EACH (group, &raw->groups) {
        spans_settle(&group->ranges);
        spans_settle(&group->branches);
    }
}
