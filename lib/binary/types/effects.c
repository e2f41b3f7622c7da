#include "binary/types/effects.h"

#include "binary/machine/x86_decode.h"

enum { CALLER_SAVED = 1 << RAX | 1 << RCX | 1 << RDX | 1 << RSI | 1 << RDI | 0xf << 8 };

static uint8_t dwarf_register(ZydisRegister reg) {
    static const uint8_t numbers[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI};
    unsigned number =
        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg) - ZYDIS_REGISTER_RAX;
    return number < ARRAY_COUNT(numbers) ? numbers[number]
           : number < REGISTER_COUNT     ? number
                                         : NO_REGISTER;
}

static uint8_t register_of(const ZydisDecodedOperand *operand) {
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? dwarf_register(operand->reg.value)
                                                        : NO_REGISTER;
}

static void read_memory(struct effect *effect, const ZydisDecodedOperand *operand, uint64_t next) {
    effect->has_memory = operand->mem.segment != ZYDIS_REGISTER_FS &&
                         operand->mem.segment != ZYDIS_REGISTER_GS &&
                         operand->mem.type != ZYDIS_MEMOP_TYPE_VSIB;
    effect->writes_memory = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    effect->base = dwarf_register(operand->mem.base);
    effect->index = dwarf_register(operand->mem.index);
    effect->scale = operand->mem.scale;
    effect->size = operand->size / 8;
    effect->displacement =
        operand->mem.disp.value + (operand->mem.base == ZYDIS_REGISTER_RIP ? (int64_t)next : 0);
}

static enum effect_kind classify(const struct x86_decoded *decoded, struct effect *effect) {
    const ZydisDecodedOperand *last =
        &decoded->operands[max_u64(decoded->instruction.operand_count_visible, 1) - 1];
    bool has_number = last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    effect->number = has_number ? last->imm.value.s : 0;
    switch (decoded->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
        return effect->writes_memory && !effect->is_narrow ? EFFECT_STORE : EFFECT_MOVE;
    case ZYDIS_MNEMONIC_MOVSXD:
        effect->is_narrow = true;
        return EFFECT_MOVE;
    case ZYDIS_MNEMONIC_XOR:
        if (effect->source != effect->destination || has_number)
            return EFFECT_OTHER;
        effect->source = NO_REGISTER;
        return EFFECT_MOVE;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        effect->number = decoded->instruction.mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1;
        return EFFECT_ADD;
    case ZYDIS_MNEMONIC_ADD:
        return EFFECT_ADD;
    case ZYDIS_MNEMONIC_SUB:
        return EFFECT_SUBTRACT;
    case ZYDIS_MNEMONIC_SHL:
        effect->number = (int64_t)1 << min_u64(effect->number, 62);
        return has_number ? EFFECT_MULTIPLY : EFFECT_OTHER;
    case ZYDIS_MNEMONIC_NEG:
        effect->number = -1;
        return EFFECT_MULTIPLY;
    case ZYDIS_MNEMONIC_IMUL:
        return has_number ? EFFECT_MULTIPLY : EFFECT_OTHER;
    case ZYDIS_MNEMONIC_AND:
        return has_number ? EFFECT_MASK : EFFECT_OTHER;
    case ZYDIS_MNEMONIC_LEA:
        return EFFECT_ADDRESS;
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_INT3:
        effect->writes = effect->has_memory = false;
        return EFFECT_PADDING;
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_POP:
        effect->pushed = decoded->instruction.mnemonic == ZYDIS_MNEMONIC_PUSH ? 8 : -8;
        effect->writes &= ~(1 << RSP);
        return EFFECT_OTHER;
    case ZYDIS_MNEMONIC_CALL:
        effect->writes = CALLER_SAVED;
        return EFFECT_CALL;
    default:
        return decoded->instruction.meta.category == ZYDIS_CATEGORY_CMOV ? EFFECT_MAYBE_MOVE
                                                                         : EFFECT_OTHER;
    }
}

struct effect effect_at(struct binary *binary, uint64_t address) {
    struct effect effect = {.destination = NO_REGISTER, .source = NO_REGISTER};
    struct x86_decoded decoded;
    if (!x86_decode_at(binary, address, &decoded))
        return effect;
    size_t visible = decoded.instruction.operand_count_visible;
    for (size_t i = 0; i < decoded.instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        if (register_of(operand) != NO_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            effect.writes |= 1 << register_of(operand);
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && i < visible)
            read_memory(&effect, operand, address + decoded.instruction.length);
    }
    if (visible > 0)
        effect.destination = register_of(&decoded.operands[0]);
    if (visible > 1)
        effect.source = register_of(&decoded.operands[1]);
    effect.is_narrow = decoded.instruction.operand_width < 64;
    effect.kind = classify(&decoded, &effect);
    // The rest of a register keeps what it held, and thread-local memory is not followed.
    bool reads_unknown =
        visible > 1 && decoded.operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY && !effect.has_memory;
    if (effect.kind >= EFFECT_MOVE && effect.kind <= EFFECT_ADDRESS &&
        (effect.destination == NO_REGISTER || decoded.instruction.operand_width < 32 ||
         reads_unknown))
        effect.kind = EFFECT_OTHER;
    return effect;
}
