// Every instruction of a basic block runs equally often, so a sample on one speaks for them all.
// A long block gathers more samples for each time that it runs, so its count is samples per
// instruction. Its direct calls ran as often, which gives call targets and head counts.
#include "execution/timer.h"

#include "binary/machine/blocks.h"

// Keeps one sample in a long block from rounding away.
enum { COUNTS_PER_SAMPLE = 128 };

static void spread_block(struct instructions block, struct instructions function,
                         struct counts *counts) {
    uint64_t samples = 0;
    VECTOR_FOR_EACH (instruction, &block) {
        const uint64_t *found = u64_map_find(&counts->ips, instruction->address);
        samples = saturating_add(samples, found ? *found : 0);
    }
    if (!samples)
        return;
    uint64_t count = counts_scale(saturating_multiply(samples, COUNTS_PER_SAMPLE), block.count);
    const struct instruction *first = block.items;
    VECTOR_FOR_EACH (instruction, &block) {
        // Ranges end where a branch stack would end them.
        if (instruction_is_call(instruction) || instruction == VECTOR_LAST(&block)) {
            struct range range = {first->address, instruction->address};
            count_add(range_counts_slot(&counts->ranges, range), count);
            first = instruction + 1;
        }
        bool leaves_function = instruction->target < function.items[0].address ||
                               instruction->target > VECTOR_LAST(&function)->address;
        if (instruction->flow == FLOW_CALL || (instruction->flow == FLOW_JUMP && leaves_function))
            count_add(branch_counts_slot(&counts->branches, (struct branch){instruction->address,
                                                                            instruction->target}),
                      count);
    }
}

static void spread_function(struct instructions function, struct counts *counts) {
    SCOPED(freep) bool *starts = find_block_starts(function);
    for (size_t first = 0, end = 1; end <= function.count; end++)
        if (starts[end]) {
            spread_block((struct instructions){&function.items[first], end - first}, function,
                         counts);
            first = end;
        }
}

void spread_timer_samples(struct binary *binary, struct counts *counts) {
    SCOPED(u64_map_deinit) struct u64_map done = {0};
    MAP_FOR_EACH (ip, &counts->ips) {
        struct instructions function = binary_instructions_around(binary, ip->key);
        if (function.count && !(*u64_map_slot(&done, function.items[0].address))++)
            spread_function(function, counts);
    }
    u64_map_deinit(&counts->ips);
}
