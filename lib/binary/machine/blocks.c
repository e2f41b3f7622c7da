#include "binary/machine/blocks.h"

size_t instruction_index(struct instructions function, uint64_t address) {
    size_t index = VECTOR_BISECT(other, &function, other->address < address);
    return index < function.count && function.items[index].address == address ? index
                                                                              : function.count;
}

bool *find_block_starts(struct instructions function) {
    bool *starts = xcalloc(function.count + 1, sizeof(*starts));
    starts[0] = starts[function.count] = true;
    for (size_t i = 0; i < function.count; i++) {
        const struct instruction *instruction = &function.items[i];
        starts[i + 1] |= instruction_ends_block(instruction);
        if (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_CONDITIONAL_JUMP)
            starts[instruction_index(function, instruction->target)] = true;
    }
    return starts;
}
