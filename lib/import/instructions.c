// Counts by instruction or by line, laid on a binary's instructions and then converted as branch
// stacks are.
#include "generate/code.h"
#include "import/flow_inference.h"
#include "import/importer.h"
#include "support/io/file.h"

#include <math.h>

// A file is known by its base name, since the tree may have moved.
struct line_key {
    uint64_t file_hash, line;
};

DEFINE_BYTES_MAP(line_numbers, struct line_key, size_t);
DEFINE_VECTOR(index_list, size_t);

// A function whose counts are known only by line.
struct body {
    struct instructions code;
    struct line_numbers numbers;
    struct index_list lines;             // by instruction: the number of its line
    VECTOR(struct index_list) branchers; // by line: its calls and jumps
    VECTOR(double) line_counts;
    double unlocated; // on no line at all
};

DEFINE_MAP(bodies, uint64_t, struct body, hash_u64, u64_equal);

struct placer {
    const struct importer *importer;
    const struct function_finder *finder;
    struct bodies bodies; // by address
    struct counts counts;
    uint64_t placed, misplaced, without_lines;
};

static void body_deinit(struct body *body) {
    line_numbers_deinit(&body->numbers);
    vector_deinit(&body->lines);
    VECTOR_FOR_EACH (list, &body->branchers)
        vector_deinit(list);
    vector_deinit(&body->branchers);
    vector_deinit(&body->line_counts);
}

static void placer_deinit(struct placer *placer) {
    MAP_FOR_EACH (body, &placer->bodies)
        body_deinit(&body->value);
    bodies_deinit(&placer->bodies);
    counts_deinit(&placer->counts);
}

static struct line_key line_key_of(const char *file, uint32_t line) {
    return (struct line_key){text_hash(text_from(path_base(file ? file : ""))), line};
}

static void body_add_instruction(struct body *body, struct line_key line) {
    if (!line_numbers_find(&body->numbers, line)) {
        *line_numbers_slot(&body->numbers, line) = body->line_counts.count;
        VECTOR_PUSH(&body->line_counts, 0);
        VECTOR_PUSH(&body->branchers, (struct index_list){0});
    }
    size_t number = *line_numbers_slot(&body->numbers, line);
    if (body->code.items[body->lines.count].flow != FLOW_NEXT)
        VECTOR_PUSH(&body->branchers.items[number], body->lines.count);
    VECTOR_PUSH(&body->lines, number);
}

static struct body *body_of(struct placer *placer, const struct function_range *range) {
    struct body *body = bodies_slot(&placer->bodies, range->start);
    if (body->code.items)
        return body;
    body->code = binary_instructions_from(placer->finder->binary, range->start);
    body->code.count = VECTOR_BISECT(each, &body->code, each->address < range->end);
    for (size_t i = 0; i < body->code.count; i++) {
        const struct source_place *place =
            binary_place_at(placer->finder->binary, body->code.items[i].address);
        body_add_instruction(body, place ? line_key_of(place->at.file, place->at.line)
                                         : (struct line_key){0});
    }
    return body;
}

// Null if the function has no such line.
static const size_t *line_number_of(const struct placer *placer, const struct body *body,
                                    const struct foreign_site *site) {
    const char *file = foreign_string(placer->importer->foreign, site->file);
    return line_numbers_find(&body->numbers, line_key_of(file, site->line));
}

static void add_branch(struct placer *placer, uint64_t from, uint64_t to, uint64_t count) {
    if (count)
        count_add(branch_counts_slot(&placer->counts.branches, (struct branch){from, to}), count);
}

// A file with no calls still shows how often each direct call ran.
static void add_executions(struct placer *placer, const struct instruction *instruction,
                           uint64_t count) {
    if (!count)
        return;
    struct range alone = {instruction->address, instruction->address};
    count_add(range_counts_slot(&placer->counts.ranges, alone), count);
    bool always_branches = instruction->flow == FLOW_CALL || instruction->flow == FLOW_JUMP;
    if (always_branches && !placer->importer->foreign->calls.count)
        add_branch(placer, instruction->address, instruction->target, count);
}

static void keep_cost(const struct placer *placer, const struct foreign_cost *cost,
                      const struct function_range *function, struct profile *profile) {
    const struct foreign_site *site = &cost->site;
    const struct source_place *place =
        site->address ? binary_place_at(placer->finder->binary, site->address) : NULL;
    const char *file =
        place ? place->at.file : foreign_string(placer->importer->foreign, site->file);
    import_cost(placer->importer, cost, function->name, file ? file : "",
                place ? place->at.line : site->line, profile);
}

// These two return the function that took the count, or null.
static const struct function_range *place_at_address(struct placer *placer,
                                                     const struct function_ranges *candidates,
                                                     uint64_t address, uint64_t count) {
    const struct instruction *instruction = binary_instruction_at(placer->finder->binary, address);
    const struct function_range *range = candidates->items[0];
    if (!instruction || address < range->start || address >= range->end)
        return NULL;
    add_executions(placer, instruction, count);
    return range;
}

// Statics of one name are told apart by their lines. Copies of one static share the count.
static const struct function_range *place_on_line(struct placer *placer,
                                                  const struct function_ranges *candidates,
                                                  const struct foreign_site *site, uint64_t count) {
    SCOPED(vector_deinit) VECTOR(double *) sums = {0};
    const struct function_range *function = NULL;
    VECTOR_FOR_EACH (range, candidates)
        body_of(placer, *range);
    VECTOR_FOR_EACH (range, candidates) {
        struct body *body = bodies_find(&placer->bodies, (*range)->start);
        const size_t *line = line_number_of(placer, body, site);
        if (site->file.id && !line)
            continue;
        VECTOR_PUSH(&sums, site->file.id ? &body->line_counts.items[*line] : &body->unlocated);
        function = *range;
    }
    VECTOR_FOR_EACH (sum, &sums)
        **sum += (double)count / (double)sums.count;
    return function;
}

static void place_cost(struct placer *placer, const struct foreign_cost *cost,
                       struct profile *profile) {
    const struct foreign_site *site = &cost->site;
    uint8_t *status = importer_status(placer->importer, cost);
    if (*status == COST_USED)
        return;
    struct function_ranges candidates = finder_find(placer->finder, site);
    if (!candidates.count) {
        if (placer->finder->object.id && finder_may_hold(placer->finder, site))
            *status = DROP_NO_LINE_TABLES;
        return;
    }
    uint64_t weight = importer_weight(placer->importer, cost);
    const struct function_range *function =
        site->address ? place_at_address(placer, &candidates, site->address, weight)
                      : place_on_line(placer, &candidates, site, weight);
    *status = function ? COST_USED : site->address ? DROP_WRONG_BUILD : DROP_NO_LINE_TABLES;
    count_add(function ? &placer->placed : &placer->misplaced, weight);
    count_add(&placer->without_lines, site->address || site->file.id ? 0 : weight);
    if (function)
        keep_cost(placer, cost, function, profile);
}

static void place_body(struct placer *placer, const struct body *body) {
    SCOPED(freep) double *runs = xcalloc(body->code.count, sizeof(double));
    fit_blocks_to_lines(body->code, body->lines.items, body->line_counts.items,
                        body->line_counts.count, runs);
    for (size_t i = 0; i < body->code.count; i++) {
        double count = runs[i] + ceil(body->unlocated / (double)body->code.count);
        add_executions(placer, &body->code.items[i], (uint64_t)fmin(count + 0.5, 0x1p63));
    }
}

// Among the instructions of a line, a direct call to the callee, or else an indirect one.
static uint64_t find_caller(struct placer *placer, const struct foreign_site *site,
                            uint64_t callee) {
    struct function_ranges candidates = finder_find(placer->finder, site);
    if (site->address && candidates.count)
        return site->address;
    uint64_t caller = ADDRESS_EXTERNAL;
    VECTOR_FOR_EACH (range, &candidates) {
        const struct body *body = body_of(placer, *range);
        const size_t *line = line_number_of(placer, body, site);
        if (!line)
            continue;
        VECTOR_FOR_EACH (index, &body->branchers.items[*line]) {
            const struct instruction *branch = &body->code.items[*index];
            if (branch->target == callee)
                return branch->address;
            if (branch->flow == FLOW_INDIRECT_CALL || branch->flow == FLOW_INDIRECT_JUMP)
                caller = branch->address;
        }
    }
    return caller;
}

static void place_branches(struct placer *placer) {
    const struct foreign_profile *foreign = placer->importer->foreign;
    VECTOR_FOR_EACH (call, &foreign->calls) {
        struct function_ranges callees = finder_find(placer->finder, &call->to);
        if (callees.count != 1)
            continue;
        uint64_t to = call->to.address ? call->to.address : callees.items[0]->start;
        add_branch(placer, find_caller(placer, &call->from, to), to, call->count);
    }
    VECTOR_FOR_EACH (jump, &foreign->jumps)
        if (jump->from.address && finder_find(placer->finder, &jump->from).count)
            add_branch(placer, jump->from.address, jump->to.address, jump->count);
}

// Valgrind records no build ID, so a rebuild shows only as counts that fit no instruction.
static struct error *check_fit(const struct placer *placer) {
    const char *path = binary_info(placer->finder->binary)->path;
    double known = (double)placer->placed + (double)placer->misplaced;
    if (placer->misplaced > placer->placed / 10)
        return error_hint(error_new("%.0f%% of the counts in the functions of %s fit none of their "
                                    "instructions, so it is another build",
                                    100 * (double)placer->misplaced / known, path),
                          "%s", drop_descriptions[DROP_WRONG_BUILD].fix);
    if (placer->without_lines > placer->placed / 2)
        warnings_add(placer->importer->options->warnings,
                     error_hint(error_new("%s: Valgrind saw no line numbers in %s, so all lines of "
                                          "a function look alike",
                                          placer->importer->input, path),
                                "use callgrind --dump-instr=yes, or build with -gdwarf-4"));
    return NULL;
}

struct error *import_instructions(const struct importer *importer,
                                  const struct function_finder *finder, struct profile *profile) {
    SCOPED(placer_deinit) struct placer placer = {.importer = importer, .finder = finder};
    VECTOR_FOR_EACH (cost, &importer->foreign->costs)
        place_cost(&placer, cost, profile);
    TRY(check_fit(&placer));
    MAP_FOR_EACH (body, &placer.bodies)
        place_body(&placer, &body->value);
    place_branches(&placer);
    struct code_options options = code_options_default();
    options.threads = importer->options->threads;
    options.warnings = importer->options->warnings;
    SCOPED(execution_deinit) struct execution execution =
        execution_of(finder->binary, &placer.counts, options.threads);
    return generate_code(&execution, &options, profile);
}
