#include "binary/machine/operands.h"

#include "binary/machine/blocks.h"
#include "binary/machine/x86_access.h"
#include "binary/machine/x86_decode.h"

static uint8_t perf_register(ZydisRegister reg) {
    static const uint8_t numbers[] = {0, 2, 3, 1, 7, 6, 4, 5, 16, 17, 18, 19, 20, 21, 22, 23};
    reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    if (reg < ZYDIS_REGISTER_RAX || reg > ZYDIS_REGISTER_R15)
        return REGISTER_NONE;
    return numbers[reg - ZYDIS_REGISTER_RAX];
}

// A call's or a push's use of the stack does not count, nor does an address that is only a hint.
static const ZydisDecodedOperand *only_memory_operand(const struct x86_decoded *decoded) {
    ZydisInstructionCategory category = decoded->instruction.meta.category;
    if (category == ZYDIS_CATEGORY_WIDENOP || category == ZYDIS_CATEGORY_NOP ||
        category == ZYDIS_CATEGORY_PREFETCH)
        return NULL;
    const ZydisDecodedOperand *found = NULL;
    for (size_t i = 0; i < decoded->instruction.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
            continue;
        if (found)
            return NULL;
        found = operand;
    }
    return found;
}

static bool describe_operand(const struct x86_decoded *decoded, uint64_t address,
                             struct memory_operand *out) {
    const ZydisDecodedOperand *operand = only_memory_operand(decoded);
    if (!operand)
        return false;
    struct x86_access access = x86_access_of(&decoded->instruction, operand);
    *out = (struct memory_operand){
        .instruction = address,
        .displacement = operand->mem.disp.value,
        .base = perf_register(operand->mem.base),
        .index = perf_register(operand->mem.index),
        .scale = operand->mem.scale,
        .kind = access.kind,
        .size = access.size,
        .is_plain = decoded->instruction.address_width == 64 &&
                    operand->mem.segment != ZYDIS_REGISTER_FS &&
                    operand->mem.segment != ZYDIS_REGISTER_GS,
    };
    if (operand->mem.base == ZYDIS_REGISTER_RIP) {
        out->base = REGISTER_LOAD_BIAS;
        out->displacement += address + decoded->instruction.length;
    }
    return true;
}

bool binary_memory_operand(struct binary *binary, uint64_t address, struct memory_operand *out) {
    struct x86_decoded decoded;
    return x86_decode_at(binary, address, &decoded) && describe_operand(&decoded, address, out);
}

static bool changes_own_address(const struct x86_decoded *decoded,
                                const struct memory_operand *memory) {
    for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        uint8_t written = perf_register(operand->reg.value);
        if (written != REGISTER_NONE && (written == memory->base || written == memory->index))
            return true;
    }
    return false;
}

// The instruction that must have run just before `address`, or null. A jump through a table may
// land anywhere in its function, so no such function has one.
static const struct instruction *previous_in_block(struct binary *binary, uint64_t address) {
    struct instructions function = binary_instructions_around(binary, address);
    VECTOR_FOR_EACH (instruction, &function)
        if (instruction->flow == FLOW_INDIRECT_JUMP)
            return NULL;
    size_t index = instruction_index(function, address);
    SCOPED(freep) bool *starts_block = find_block_starts(function);
    if (starts_block[index])
        return NULL;
    const struct instruction *previous = &function.items[index - 1];
    return !instruction_is_call(previous) && previous->address + previous->size == address
               ? previous
               : NULL;
}

struct nearby_operands binary_nearby_operands(struct binary *binary, uint64_t address) {
    struct nearby_operands nearby = {0};
    if (!binary_instruction_at(binary, address))
        return nearby;
    const struct instruction *previous = previous_in_block(binary, address);
    struct x86_decoded decoded;
    struct memory_operand operand;
    if (previous && x86_decode_at(binary, previous->address, &decoded) &&
        describe_operand(&decoded, previous->address, &operand) && operand.is_plain &&
        !changes_own_address(&decoded, &operand))
        nearby.items[nearby.count++] = operand;
    if (binary_memory_operand(binary, address, &operand) && operand.is_plain)
        nearby.items[nearby.count++] = operand;
    return nearby;
}

static bool add_register(uint8_t number, uint64_t scale, const uint64_t *registers, uint32_t mask,
                         uint64_t *sum) {
    if (number >= REGISTER_NONE)
        return true;
    *sum += registers[number] * scale;
    return mask >> number & 1;
}

bool operand_address(const struct memory_operand *operand, const uint64_t *registers, uint32_t mask,
                     uint64_t load_bias, uint64_t *address) {
    *address = operand->displacement + (operand->base == REGISTER_LOAD_BIAS ? load_bias : 0);
    return add_register(operand->base, 1, registers, mask, address) &&
           add_register(operand->index, operand->scale, registers, mask, address);
}
