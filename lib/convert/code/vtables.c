#include "convert/code/vtables.h"

#include "binary/symbols.h"
#include "convert/code/records.h"

static int read_compare(const void *left, const void *right, void *names) {
    const struct vtable_read *a = left, *b = right;
    return a->ip != b->ip ? COMPARE(a->ip, b->ip) : names_compare(names, a->vtable, b->vtable);
}

struct vtable_reads vtable_reads_of(struct generator *generator) {
    struct vtable_reads reads = {0};
    MAP_FOR_EACH (access, generator->accesses) {
        const struct symbol *symbol = binary_data_symbol_at(generator->binary, access->key.address);
        if (symbol && text_starts_with(text_from(symbol->name), "_ZTV"))
            VECTOR_PUSH(&reads,
                        (struct vtable_read){access->key.ip, generator_name(generator, symbol->name),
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
