// Measures how much a process asks of its allocator, and of the processor's table of pages.
#include "binary/imports.h"
#include "binary/machine/operands.h"
#include "generate/data/typed.h"
#include "support/machine.h"

static bool is_allocator(const char *symbol) {
    static const char *const functions[] = {"malloc", "calloc",        "realloc",       "free",
                                            "strdup", "aligned_alloc", "posix_memalign"};
    static const char *const operators[] = {"_Znw", "_Zna", "_Zdl", "_Zda"};
    for (size_t i = 0; i < ARRAY_COUNT(functions); i++)
        if (strcmp(symbol, functions[i]) == 0)
            return true;
    for (size_t i = 0; i < ARRAY_COUNT(operators); i++)
        if (text_starts_with(text_from(symbol), operators[i]))
            return true;
    return false;
}

struct allocator_calls {
    struct binary *binary;
    struct imports imports;
    struct u64_map known; // an instruction that leaves the binary -> 1 + whether for the allocator
};

// A call to a library ends in a jump through the table of imports.
static bool leaves_for_allocator(struct allocator_calls *calls, uint64_t from) {
    uint64_t *known = u64_map_slot(&calls->known, from);
    struct memory_operand operand;
    if (!*known)
        *known = 1 + (binary_memory_operand(calls->binary, from, &operand) &&
                      is_allocator(imports_name(&calls->imports, operand.displacement)));
    return *known - 1;
}

static void count_branches(struct allocator_calls *calls, const struct branch *branches,
                           size_t count, struct heap_row *row) {
    bool is_inside = false;
    for (const struct branch *branch = branches; branch != branches + count; branch++) {
        if (branch->from != ADDRESS_EXTERNAL)
            is_inside = branch->to == ADDRESS_EXTERNAL && leaves_for_allocator(calls, branch->from);
        row->allocator_branches += is_inside;
    }
    row->branches += count;
}

void generate_heaps(const struct execution *execution, struct profile *profile) {
    const struct traces *traces = &execution->data.traces;
    struct allocator_calls calls = {.binary = execution->binary,
                                    .imports = binary_imports(execution->binary)};
    for (struct process_traces process = {0}; next_process(traces, &process);) {
        struct heap_row row = {.process = process.items->process};
        SCOPED(u64_map_deinit) struct u64_map pages = {0};
        VECTOR_FOR_EACH (trace, &process) {
            struct traced_accesses accesses = trace_accesses(traces, trace);
            VECTOR_FOR_EACH (access, &accesses)
                if (access->region == REGION_HEAP)
                    u64_map_slot(&pages, access->address / SMALL_PAGE);
            row.accesses += accesses.count;
            if (trace->branch_count)
                count_branches(&calls, traces->branches.items + trace->first_branch,
                               trace->branch_count, &row);
        }
        row.pages = pages.count;
        table_add(&profile->tables.by_id[TABLE_heaps], &heaps_schema, &row);
    }
    imports_deinit(&calls.imports);
    u64_map_deinit(&calls.known);
}
