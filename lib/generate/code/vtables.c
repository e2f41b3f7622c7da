#include "generate/code/vtables.h"

#include "binary/symbols.h"
#include "generate/code/walk.h"
#include "generate/contexts/frames.h"

static int read_compare(const void *left, const void *right, void *names) {
    const struct vtable_read *a = left, *b = right;
    return a->ip != b->ip ? COMPARE(a->ip, b->ip) : names_compare(names, a->vtable, b->vtable);
}

struct vtable_reads vtable_reads_of(struct generator *generator) {
    struct vtable_reads reads = {0};
    MAP_FOR_EACH (access, &generator->execution->data.accesses) {
        const struct symbol *symbol = binary_data_symbol_at(generator->binary, access->key.address);
        if (symbol && access->key.ip != ADDRESS_EXTERNAL &&
            text_starts_with(text_from(symbol->name), "_ZTV"))
            VECTOR_PUSH(&reads, (struct vtable_read){access->key.ip,
                                                     generator_name(generator, symbol->name),
                                                     access->value.count});
    }
    struct names *names = &generator->profile->names;
    VECTOR_SORT_WITH(&reads, read_compare, names);
    size_t kept = 0;
    VECTOR_FOR_EACH (read, &reads) {
        if (kept && read_compare(&reads.items[kept - 1], read, names) == 0)
            count_add(&reads.items[kept - 1].count, read->count);
        else
            reads.items[kept++] = *read;
    }
    reads.count = kept;
    return reads;
}

const struct probe *vtable_read_probe(const struct generator *generator,
                                      const struct vtable_read *read) {
    uint64_t end = binary_piece_at(generator->binary, read->ip).end;
    struct walk walk = walk_over(generator->binary, read->ip, end ? end - 1 : 0);
    for (const struct instruction *instruction; (instruction = walk_next(&walk));)
        if (instruction->flow != FLOW_NEXT)
            return probes_call_at(&generator->probes, instruction->address);
    return NULL;
}

// Leaves `frames` empty if the read has no place in the profile.
static void locate_read(struct generator *generator, const struct vtable_read *read,
                        struct frames *frames) {
    frames->count = 0;
    if (generator->profile->traits.probes) {
        const struct probe *call = vtable_read_probe(generator, read);
        if (call)
            frames_add_probe(frames, generator, call->scope, call->id);
        return;
    }
    const struct source_place *place = generator_place(generator, read->ip);
    if (place)
        frames_add_source(frames, generator, place->scope,
                          generator_location(generator, place->scope, place->at));
}

// How often `record` ran the last of `frames`, if its context agrees with them as far as it goes.
static uint64_t runs_of(const struct record *record, const struct frames *frames) {
    const struct context_node *node = record->node;
    for (size_t i = frames->count - 1; i-- > 0 && node->parent->parent; node = node->parent)
        if (!name_equal(node->parent->function, frames->items[i].function) ||
            location_compare(node->call, frames->items[i].call))
            return 0;
    const struct body_line *line = samples_find_line(&record->samples, VECTOR_LAST(frames)->call);
    return line ? line->count : 0;
}

static void share_read(const struct vtable_read *read, const struct frames *frames,
                       const struct record_list *records) {
    uint64_t runs_left = 0, reads_left = read->count;
    VECTOR_FOR_EACH (record, records)
        count_add(&runs_left, runs_of(*record, frames));
    for (size_t i = 0; i < records->count && runs_left; i++) {
        uint64_t runs = min_u64(runs_of(records->items[i], frames), runs_left);
        uint64_t share = (__uint128_t)reads_left * runs / runs_left;
        if (share)
            name_counts_add(samples_vtables(&records->items[i]->samples, VECTOR_LAST(frames)->call),
                            read->vtable, share);
        reads_left -= share;
        runs_left -= runs;
    }
}

void share_vtable_reads(struct context_tree *tree) {
    SCOPED(vector_deinit) struct vtable_reads reads = vtable_reads_of(tree->generator);
    if (!reads.count)
        return;
    SCOPED(function_records_free) struct function_records records = context_tree_records(tree);
    SCOPED(vector_deinit) struct frames frames = {0};
    VECTOR_FOR_EACH (read, &reads) {
        locate_read(tree->generator, read, &frames);
        const struct record_list *candidates =
            frames.count ? function_records_find(&records, VECTOR_LAST(&frames)->function) : NULL;
        if (candidates)
            share_read(read, &frames, candidates);
    }
}
