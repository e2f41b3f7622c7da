// Counts how often a source line ran, when its code lies in several basic blocks.
//
// There are two reasons for that. A long line, such as `a && b`, has parts that run one after the
// other, so its count is that of the first. A line that the optimiser duplicated has copies of which
// only one runs each time, so its count is their sum. llvm-profgen always takes the largest, which
// is right only for parts.
//
// The flow graph tells the two apart. For each of a line's blocks, a search backwards finds what
// share of the flow into it has already been through another of them. The block adds only the rest.
#include "execution/flow_graph.h"
#include "generate/code/walk.h"
#include "generate/refine/refine.h"

// Keeps the work linear. A block whose search runs out is taken to be no copy.
enum { MOST_SEARCHED_BLOCKS = 200 };

// A block that holds code of a line. Each inlined call is a scope of its own, and an unrolled loop
// has another discriminator than its remainder, so those are always copies.
struct occurrence {
    const struct source_scope *scope;
    uint32_t line, discriminator;
    uint32_t order, block;
};

DEFINE_VECTOR(occurrences, struct occurrence);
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

// The occurrences are of one line, in the order of their blocks.
static uint64_t count_line(struct search *search, const struct occurrence *first,
                           const struct occurrence *end) {
    search->line++;
    search->first_order = first->order;
    uint64_t sum = 0, most = 0;
    for (const struct occurrence *occurrence = first; occurrence != end; occurrence++) {
        if (occurrence != first && occurrence->block == occurrence[-1].block)
            continue;
        uint64_t count = search->graph->items[occurrence->block].count;
        search->blocks_left = MOST_SEARCHED_BLOCKS;
        count_add(&sum, count_times(count, 1 - share_entering(search, occurrence->block)));
        most = max_u64(most, count);
        search->answers[occurrence->block] = (struct answer){search->line, 1};
    }
    return max_u64(sum, most);
}

static int line_compare(const struct occurrence *a, const struct occurrence *b) {
    if (a->scope != b->scope)
        return COMPARE((uintptr_t)a->scope, (uintptr_t)b->scope);
    return a->line != b->line ? COMPARE(a->line, b->line)
                              : COMPARE(a->discriminator, b->discriminator);
}

static int occurrence_compare(const void *left, const void *right) {
    const struct occurrence *a = left, *b = right;
    return line_compare(a, b) ? line_compare(a, b) : COMPARE(a->order, b->order);
}

static struct occurrences find_lines(struct binary *binary, const struct flow_graph *graph) {
    struct occurrences occurrences = {0};
    struct walk walk = {.binary = binary};
    VECTOR_FOR_EACH (block, graph) {
        const struct source_place *last = NULL;
        for (size_t i = 0; block->count && i < block->code.count; i++) {
            const struct source_place *place = walk_place(&walk, &block->code.items[i]);
            if (place && place != last && place->at.line)
                VECTOR_PUSH(&occurrences, (struct occurrence){place->scope, place->at.line,
                                                              place->at.discriminator, block->order,
                                                              block - graph->items});
            last = place;
        }
    }
    VECTOR_SORT(&occurrences, occurrence_compare);
    return occurrences;
}

struct line_counter {
    struct generator *generator;
    struct line_sums sums;
};

static void count_lines(void *context, const struct flow_graph *graph) {
    struct line_counter *counter = context;
    struct generator *generator = counter->generator;
    SCOPED(vector_deinit) struct occurrences occurrences = find_lines(generator->binary, graph);
    SCOPED(freep) struct answer *answers = xcalloc(graph->count, sizeof(*answers));
    struct search search = {.graph = graph, .answers = answers};
    const struct samples *record = NULL;
    for (size_t start = 0, end = 0; start < occurrences.count; start = end) {
        const struct occurrence *first = &occurrences.items[start];
        while (end < occurrences.count && !line_compare(first, &occurrences.items[end]))
            end++;
        if (!start || first->scope != first[-1].scope)
            record = record_of_scope(generator, first->scope);
        struct source_position at = {.line = first->line, .discriminator = first->discriminator};
        struct body_line *line =
            record ? samples_find_line(record, generator_location(generator, first->scope, at))
                   : NULL;
        if (line)
            count_add(
                line_sums_slot(&counter->sums, line),
                saturating_multiply(count_line(&search, first, occurrences.items + end),
                                    discriminator_factor(first->scope, first->discriminator)));
    }
}

void add_up_copies(struct generator *generator) {
    struct line_counter counter = {.generator = generator};
    execution_visit_flow_graphs(generator->execution, count_lines, &counter);
    MAP_FOR_EACH (sum, &counter.sums)
        sum->key->count = max_u64(sum->key->count, sum->value);
    line_sums_deinit(&counter.sums);
}
