#include "generate/machine_code.h"

#include "binary/functions.h"
#include "binary/machine/block_map.h"
#include "profile/object_key.h"
#include "support/io/file.h"

void generate_spans(const struct execution *execution, struct profile *profile) {
    struct name build = names_intern(
        &profile->names, build_id_format(&binary_info(execution->binary)->build_id).string);
    VECTOR_FOR_EACH (span, &execution->ranges)
        TABLE_ADD(&profile->tables, ranges, build, span->from, span->to, span->count);
    VECTOR_FOR_EACH (span, &execution->branches)
        TABLE_ADD(&profile->tables, branches, build, span->from, span->to, span->count);
}

struct block_counter {
    struct binary *binary;
    struct block_map map;
    VECTOR(const struct mapped_block *) by_address; // those that have code
    uint64_t *counts;                               // as in `map`
    struct spans edges;                             // between places in `map`
};

static void block_counter_deinit(struct block_counter *counter) {
    vector_deinit(&counter->map);
    vector_deinit(&counter->by_address);
    free(counter->counts);
    vector_deinit(&counter->edges);
}

static int address_compare(const void *left, const void *right) {
    const struct mapped_block *const *a = left, *const *b = right;
    return (*a)->address != (*b)->address ? COMPARE((*a)->address, (*b)->address) : COMPARE(*a, *b);
}

static size_t first_ending_after(const struct block_counter *counter, uint64_t address) {
    return VECTOR_BISECT(at, &counter->by_address, (*at)->address + (*at)->size <= address);
}

static const struct mapped_block *block_at(const struct block_counter *counter, uint64_t address) {
    size_t i = first_ending_after(counter, address);
    return i < counter->by_address.count && counter->by_address.items[i]->address <= address
               ? counter->by_address.items[i]
               : NULL;
}

// A jump to the entry is a tail call.
static void add_edge(struct block_counter *counter, const struct mapped_block *from,
                     const struct mapped_block *to, uint64_t count) {
    if (from && to && from->function == to->function && to->number)
        VECTOR_PUSH(&counter->edges,
                    (struct span){from - counter->map.items, to - counter->map.items, count});
}

// A range that starts at the return from a call does not enter its block again.
static void count_range(struct block_counter *counter, const struct span *range) {
    const struct mapped_block *last = NULL;
    for (size_t i = first_ending_after(counter, range->from);
         i < counter->by_address.count && counter->by_address.items[i]->address <= range->to; i++) {
        const struct mapped_block *block = counter->by_address.items[i];
        uint64_t *count = &counter->counts[block - counter->map.items];
        count_add(count, block->address >= range->from ? range->count : !*count);
        add_edge(counter, last, block, range->count);
        last = block;
    }
}

static void count_branch(struct block_counter *counter, const struct span *branch) {
    const struct instruction *jump = binary_instruction_at(counter->binary, branch->from);
    if (jump && !instruction_is_call(jump) && jump->flow != FLOW_RETURN)
        add_edge(counter, block_at(counter, branch->from), block_at(counter, branch->to),
                 branch->count);
}

static void add_function(const struct block_counter *counter, size_t first, size_t end,
                         struct profile *profile) {
    const struct mapped_block *blocks = counter->map.items;
    const char *symbol = binary_function_name_at(counter->binary, blocks[first].function);
    if (!symbol)
        return;
    struct name function =
        names_intern_text(&profile->names, symbol_undecorated(text_from(symbol)));
    SCOPED(freep) char *path = binary_unit_path_at(counter->binary, blocks[first].function);
    struct name unit = names_intern(&profile->names, path_base(path));
    for (size_t i = first; i < end; i++) {
        TABLE_ADD(&profile->tables, blocks, function, unit, blocks[i].number, blocks[i].size,
                  counter->counts[i]);
        struct spans edges = spans_from(&counter->edges, i);
        VECTOR_FOR_EACH (edge, &edges)
            TABLE_ADD(&profile->tables, edges, function, unit, blocks[i].number,
                      blocks[edge->to].number, edge->count);
    }
}

struct error *generate_blocks(const struct execution *execution, struct profile *profile) {
    SCOPED(block_counter_deinit) struct block_counter counter = {.binary = execution->binary};
    TRY(binary_read_block_map(counter.binary, &counter.map));
    if (!counter.map.count)
        return error_new("%s: it has no map of its basic blocks",
                         binary_info(counter.binary)->path);
    VECTOR_FOR_EACH (block, &counter.map)
        if (block->size)
            VECTOR_PUSH(&counter.by_address, block);
    VECTOR_SORT(&counter.by_address, address_compare);
    counter.counts = xcalloc(counter.map.count, sizeof(*counter.counts));
    VECTOR_FOR_EACH (range, &execution->ranges)
        count_range(&counter, range);
    VECTOR_FOR_EACH (branch, &execution->branches)
        count_branch(&counter, branch);
    spans_sort(&counter.edges);

    for (size_t first = 0, end = 0; first < counter.map.count; first = end) {
        bool has_run = false;
        do
            has_run |= counter.counts[end++] != 0;
        while (end < counter.map.count && counter.map.items[end].number);
        if (has_run)
            add_function(&counter, first, end, profile);
    }
    return NULL;
}
