// A line may lie in several blocks because it is long, or because it was duplicated. Execution runs
// through the parts of a long line in turn, but through only one of its copies. So a block adds to
// its line just the share of its count that has not already come through another of the line's.
#include "convert/code/coverage.h"
#include "convert/refine/flow_graph.h"
#include "convert/refine/refine.h"

// Keeps the work linear. A block whose search runs out is taken to be no copy.
enum { MOST_SEARCHED_BLOCKS = 200 };

// A block that holds code of a line. Each inlined call is a scope of its own, and an unrolled loop
// has another discriminator than its remainder, so those are always copies.
struct sighting {
    const struct source_scope *scope;
    uint32_t line, discriminator;
    uint32_t order, block;
};

DEFINE_VECTOR(sightings, struct sighting);
DEFINE_BYTES_MAP(line_sums, struct body_line *, uint64_t);

struct search {
    const struct flow_graph *graph;
    uint32_t first_order; // of the line's blocks
    size_t line;          // numbers the lines, from 1
    unsigned blocks_left;
    struct answer {
        size_t line;
        double share; // of what leaves the block, that has been through the line
    } *answers;
};

static double share_leaving(struct search *search, uint32_t number);

static double share_entering(struct search *search, uint32_t number) {
    const struct flow_block *block = &search->graph->items[number];
    double through = 0, all = 0;
    VECTOR_FOR_EACH (from, &block->predecessors) {
        // Timer samples count no edges, and miss blocks.
        double weight = min_u64(search->graph->items[*from].count, block->count) + 0.01;
        through += weight * share_leaving(search, *from);
        all += weight;
    }
    return all ? through / all : 0;
}

static double share_leaving(struct search *search, uint32_t number) {
    struct answer *answer = &search->answers[number];
    if (answer->line == search->line)
        return answer->share;
    if (search->graph->items[number].order < search->first_order)
        return 0;
    if (!search->blocks_left)
        return 1;
    search->blocks_left--;
    *answer = (struct answer){search->line, share_entering(search, number)};
    return answer->share;
}

// The sightings are of one line, in the order of their blocks.
static uint64_t count_line(struct search *search, const struct sighting *first,
                           const struct sighting *end) {
    search->line++;
    search->first_order = first->order;
    uint64_t sum = 0, most = 0;
    for (const struct sighting *sighting = first; sighting != end; sighting++) {
        if (sighting != first && sighting->block == sighting[-1].block)
            continue;
        uint64_t count = search->graph->items[sighting->block].count;
        search->blocks_left = MOST_SEARCHED_BLOCKS;
        count_add(&sum, count_times(count, 1 - share_entering(search, sighting->block)));
        most = max_u64(most, count);
        search->answers[sighting->block] = (struct answer){search->line, 1};
    }
    return max_u64(sum, most);
}

static int line_compare(const struct sighting *a, const struct sighting *b) {
    if (a->scope != b->scope)
        return COMPARE((uintptr_t)a->scope, (uintptr_t)b->scope);
    return a->line != b->line ? COMPARE(a->line, b->line)
                              : COMPARE(a->discriminator, b->discriminator);
}

static int sighting_compare(const void *left, const void *right) {
    const struct sighting *a = left, *b = right;
    return line_compare(a, b) ? line_compare(a, b) : COMPARE(a->order, b->order);
}

static void count_blocks(struct flow_graph *graph, const struct spans *runs) {
    size_t i = VECTOR_BISECT(run, runs, run->to < graph->items[0].code.items->address);
    VECTOR_FOR_EACH (block, graph)
        VECTOR_FOR_EACH (instruction, &block->code) {
            while (i < runs->count && runs->items[i].to < instruction->address)
                i++;
            if (i < runs->count && runs->items[i].from <= instruction->address)
                block->count = max_u64(block->count, runs->items[i].count);
        }
}

static struct sightings find_lines(struct binary *binary, const struct flow_graph *graph) {
    struct sightings sightings = {0};
    struct walk walk = {.binary = binary};
    VECTOR_FOR_EACH (block, graph) {
        const struct source_place *last = NULL;
        for (size_t i = 0; block->count && i < block->code.count; i++) {
            const struct source_place *place = walk_place(&walk, &block->code.items[i]);
            if (place && place != last && place->at.line)
                VECTOR_PUSH(&sightings,
                            (struct sighting){place->scope, place->at.line, place->at.discriminator,
                                              block->order, block - graph->items});
            last = place;
        }
    }
    VECTOR_SORT(&sightings, sighting_compare);
    return sightings;
}

static void count_lines(struct generator *generator, const struct flow_graph *graph,
                        struct line_sums *sums) {
    SCOPED(vector_deinit) struct sightings sightings = find_lines(generator->binary, graph);
    SCOPED(freep) struct answer *answers = xcalloc(graph->count, sizeof(*answers));
    struct search search = {.graph = graph, .answers = answers};
    const struct samples *record = NULL;
    for (size_t start = 0, end = 0; start < sightings.count; start = end) {
        const struct sighting *first = &sightings.items[start];
        while (end < sightings.count && !line_compare(first, &sightings.items[end]))
            end++;
        if (!start || first->scope != first[-1].scope)
            record = record_of_scope(generator, first->scope);
        struct source_position at = {.line = first->line, .discriminator = first->discriminator};
        struct body_line *line =
            record ? samples_find_line(record, generator_location(generator, first->scope, at))
                   : NULL;
        if (line)
            count_add(line_sums_slot(sums, line),
                      saturating_multiply(count_line(&search, first, sightings.items + end),
                                          discriminator_factor(first->discriminator)));
    }
}

void add_up_copies(struct generator *generator, const struct raw_group *group) {
    SCOPED(vector_deinit) struct spans runs = {0};
    coverage_of(&group->ranges, &runs);
    SCOPED(line_sums_deinit) struct line_sums sums = {0};
    uint64_t done = 0;
    VECTOR_FOR_EACH (run, &runs) {
        if (run->from < done)
            continue;
        struct instructions function = binary_instructions_around(generator->binary, run->from);
        if (!function.count)
            continue;
        done = VECTOR_LAST(&function)->address + 1;
        SCOPED(flow_graph_deinit) struct flow_graph graph =
            flow_graph_of(function, &group->branches);
        count_blocks(&graph, &runs);
        count_lines(generator, &graph, &sums);
    }
    MAP_FOR_EACH (sum, &sums)
        sum->key->count = max_u64(sum->key->count, sum->value);
}
