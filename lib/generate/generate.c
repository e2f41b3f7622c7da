#include "generate/generate.h"

#include "generate/data/data.h"
#include "generate/machine_code.h"

void generate_run(const struct run *run, const char *binary, const struct build_id *build_id,
                  struct profile *profile) {
    struct names *names = &profile->names;
    TABLE_ADD(&profile->tables, runs, .run = run->id, .binary = names_intern(names, binary),
              .build_id = names_intern(names, build_id_format(build_id).string),
              .method = names_intern(names, run->method), .event = names_intern(names, run->event),
              .samples = run->account.samples, .used = run->account.used, .branches = run->branches,
              .lost = run->lost, .observations = run->observations,
              .latency_filtered = run->is_latency_filtered);
    for (int reason = 0; reason < DROP_REASON_COUNT; reason++)
        if (run->account.dropped[reason])
            TABLE_ADD(&profile->tables, drops, .run = run->id,
                      .reason = names_intern(names, drop_descriptions[reason].key),
                      .count = run->account.dropped[reason]);
}

void generate_halves(const struct split_half *halves, const char *binary,
                     const struct build_id *build_id, struct profile *profile) {
    struct name name = names_intern(&profile->names, binary);
    struct name id = names_intern(&profile->names, build_id_format(build_id).string);
    MAP_FOR_EACH (stretch, halves)
        TABLE_ADD(&profile->tables, halves, .binary = name, .build_id = id, .address = stretch->key,
                  .first = stretch->value.weights[0], .second = stretch->value.weights[1]);
}

// The parts of one binary must add up here, although its rows do not when profiles merge.
void generate_times(const struct times_spent *times, struct profile *profile) {
    VECTOR_FOR_EACH (spent, times) {
        struct time_row row = {spent->recording, names_intern(&profile->names, spent->binary),
                               spent->amount, spent->without_lines};
        const struct time_row *known =
            table_find(&profile->tables.by_id[TABLE_times], &times_schema, &row);
        count_add(&row.amount, known ? known->amount : 0);
        count_add(&row.without_lines, known ? known->without_lines : 0);
        table_add(&profile->tables.by_id[TABLE_times], &times_schema, &row);
    }
}

static uint64_t add_frame(struct profile *profile, uint64_t parent, const char *function,
                          uint64_t self) {
    uint64_t id = frame_id(parent, function);
    TABLE_ADD(&profile->tables, frames, .id = id, .parent = parent,
              .function = names_intern(&profile->names, function), .self = self);
    return id;
}

// An inlined function is a frame like any other.
static void add_frames(const struct execution *execution, struct profile *profile) {
    const struct stack_tree *tree = &execution->stacks.tree;
    SCOPED(freep) uint64_t *ids = xcalloc(tree->nodes.count + 1, sizeof(*ids));
    for (uint64_t number = 1; number <= tree->nodes.count; number++) {
        struct stack_node node = stack_tree_node(tree, number);
        uint64_t id = ids[node.parent], self = stack_counts_at(&execution->stacks, number);
        struct inline_stack stack = binary_inline_stack(execution->binary, node.frame);
        for (size_t i = 0; i < stack.depth; i++)
            id = add_frame(profile, id, stack.frames[i].function, i + 1 == stack.depth ? self : 0);
        const char *symbol =
            stack.depth ? NULL : binary_function_name_at(execution->binary, node.frame);
        ids[number] = symbol ? add_frame(profile, id, symbol, self) : id;
    }
}

struct error *generate_profile(const struct execution *execution,
                               const struct code_options *options, struct profile *profile) {
    TRY(generate_code(execution, options, profile));
    generate_data(execution, !options->only_code_is_kept, options->warnings, profile);
    if (!profile->roots.count && !TABLE_COUNT(&profile->tables, accesses))
        return error_hint(error_new("%s: none of its samples lies in a function with line tables",
                                    binary_info(execution->binary)->path),
                          "%s", drop_descriptions[DROP_NO_LINE_TABLES].fix);
    add_frames(execution, profile);
    if (!options->only_code_is_kept)
        generate_spans(execution, profile);
    return NULL;
}
