// Counts by instruction or by line, laid on a binary's instructions and then converted as branch
// stacks are. A line's count is shared evenly among its instructions.
#include "convert/code.h"
#include "convert/import/importer.h"
#include "support/file.h"

// A file is known by its base name, since the tree may have moved.
struct line_key {
    uint64_t function_start, file_hash, line;
};

// Stands for all the lines of a function.
#define WHOLE_FUNCTION(start) ((struct line_key){(start), 0, UINT64_MAX})

DEFINE_VECTOR(instruction_list, const struct instruction *);
DEFINE_BYTES_MAP(line_index, struct line_key, struct instruction_list);

struct placer {
    const struct importer *importer;
    const struct function_finder *finder;
    struct line_index lines;
    struct counts counts;
    uint64_t placed, misplaced, without_lines;
};

static void placer_deinit(struct placer *placer) {
    MAP_FOR_EACH (line, &placer->lines)
        vector_deinit(&line->value);
    line_index_deinit(&placer->lines);
    counts_deinit(&placer->counts);
}

static struct line_key line_key_of(const struct function_range *range, const char *file,
                                   uint32_t line) {
    return (struct line_key){range->start, text_hash(text_from(path_base(file ? file : ""))), line};
}

static void index_function(struct placer *placer, const struct function_range *range) {
    struct binary *binary = placer->finder->binary;
    if (line_index_find(&placer->lines, WHOLE_FUNCTION(range->start)))
        return;
    line_index_slot(&placer->lines, WHOLE_FUNCTION(range->start));
    struct instructions code = binary_instructions_from(binary, range->start);
    for (size_t i = 0; i < code.count && code.items[i].address < range->end; i++) {
        const struct source_place *place = binary_place_at(binary, code.items[i].address);
        if (!place)
            continue;
        struct line_key keys[] = {WHOLE_FUNCTION(range->start),
                                  line_key_of(range, place->at.file, place->at.line)};
        for (size_t k = 0; k < ARRAY_COUNT(keys); k++) {
            struct instruction_list *list = line_index_slot(&placer->lines, keys[k]);
            VECTOR_PUSH(list, &code.items[i]);
        }
    }
}

// Appends the instructions that `site` stands for. Returns the last function that had some.
static const struct function_range *find_instructions(struct placer *placer,
                                                      const struct foreign_site *site,
                                                      struct instruction_list *found) {
    struct function_ranges candidates = finder_find(placer->finder, site);
    const struct function_range *function = NULL;
    VECTOR_FOR_EACH (candidate, &candidates) {
        const struct function_range *range = *candidate;
        if (site->address) {
            const struct instruction *exact =
                binary_instruction_at(placer->finder->binary, site->address);
            if (!exact || site->address < range->start || site->address >= range->end)
                continue;
            VECTOR_PUSH(found, exact);
            return range;
        }
        index_function(placer, range);
        const char *file = foreign_string(placer->importer->foreign, site->file);
        const struct instruction_list *list =
            line_index_find(&placer->lines, *file ? line_key_of(range, file, site->line)
                                                  : WHOLE_FUNCTION(range->start));
        for (size_t i = 0; list && i < list->count; i++) {
            VECTOR_PUSH(found, list->items[i]);
            function = range;
        }
    }
    return function;
}

static void add_branch(struct placer *placer, uint64_t from, uint64_t to, uint64_t count) {
    if (count)
        count_add(branch_counts_slot(&placer->counts.branches, (struct branch){from, to}), count);
}

// A file with no calls still shows how often each direct call ran.
static void add_executions(struct placer *placer, const struct instruction *instruction,
                           uint64_t count) {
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

static void place_cost(struct placer *placer, const struct foreign_cost *cost,
                       struct profile *profile) {
    const struct foreign_site *site = &cost->site;
    uint8_t *fate = importer_fate(placer->importer, cost);
    if (*fate == FATE_USED)
        return;
    SCOPED(vector_deinit) struct instruction_list found = {0};
    const struct function_range *function = find_instructions(placer, site, &found);
    uint64_t weight = importer_weight(placer->importer, cost);
    if (!function) {
        bool is_known = finder_find(placer->finder, site).count;
        if (is_known || (placer->finder->object.id && finder_may_hold(placer->finder, site)))
            *fate = is_known && site->address ? DROP_WRONG_BUILD : DROP_NO_LINE_TABLES;
        count_add(&placer->misplaced, is_known ? weight : 0);
        return;
    }
    *fate = FATE_USED;
    count_add(&placer->placed, weight);
    count_add(&placer->without_lines, site->address || site->file.id ? 0 : weight);
    keep_cost(placer, cost, function, profile);
    for (size_t i = 0; weight && i < found.count; i++)
        add_executions(placer, found.items[i], counts_scale(weight, found.count));
}

// Among the instructions of a line, a direct call to the callee, or else an indirect one.
static uint64_t find_caller(struct placer *placer, const struct foreign_site *site,
                            uint64_t callee) {
    SCOPED(vector_deinit) struct instruction_list found = {0};
    find_instructions(placer, site, &found);
    uint64_t caller = ADDRESS_EXTERNAL;
    VECTOR_FOR_EACH (each, &found) {
        const struct instruction *instruction = *each;
        if (site->address || instruction->target == callee)
            return instruction->address;
        if (instruction->flow == FLOW_INDIRECT_CALL || instruction->flow == FLOW_INDIRECT_JUMP)
            caller = instruction->address;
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
    place_branches(&placer);
    struct code_options options = code_options_default();
    options.threads = importer->options->threads;
    options.warnings = importer->options->warnings;
    return convert_code(finder->binary, &placer.counts, &options, profile);
}
