#include "record/x86/unsampled.h"

static uint64_t bit(unsigned number) {
    return (uint64_t)1 << number;
}

static uint64_t register_bit(ZydisRegister name) {
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return bit(UNSAMPLED_VECTORS + ZydisRegisterGetId(name));
    case ZYDIS_REGCLASS_MASK:
        return bit(UNSAMPLED_MASKS + ZydisRegisterGetId(name));
    default:
        return 0;
    }
}

static bool is_named(const struct decoded *instruction, const char *const *stems, size_t count) {
    struct text name = text_from(ZydisMnemonicGetString(instruction->info.mnemonic));
    text_take_prefix(&name, "v");
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(name, stems[i]))
            return true;
    return false;
}

// Compilers clear or fill a register by combining any register with itself.
static bool ignores_its_sources(const struct decoded *instruction) {
    static const char *const stems[] = {"xorp",   "pxor", "psub", "pcmpeq",
                                        "pcmpgt", "kxor", "kxnor"};
    size_t count = instruction->info.operand_count_visible;
    const ZydisDecodedOperand *last = &instruction->operands[count - (count > 0)];
    return count >= 2 && !instruction->memory && last->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           last->reg.value == last[-1].reg.value &&
           instruction->info.avx.mask.mode <= ZYDIS_MASK_MODE_DISABLED &&
           is_named(instruction, stems, ARRAY_COUNT(stems));
}

// These write the lowest lane and keep the others, which compiled code then never reads.
static bool makes_scalar(const struct decoded *instruction) {
    static const char *const stems[] = {"cvtsi2s", "cvtusi2s", "cvtss2sd", "cvtsd2ss",
                                        "sqrts",   "rsqrtss",  "rcpss",    "rounds"};
    return is_named(instruction, stems, ARRAY_COUNT(stems));
}

static bool writes_part_only(const struct decoded *instruction) {
    static const char *const halves[] = {"movh", "movl", "cvtpi2ps", "insert", "extrq"};
    static const char *const scalars[] = {"movss", "movsd"};
    return instruction->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
           (is_named(instruction, halves, ARRAY_COUNT(halves)) ||
            (!instruction->memory && is_named(instruction, scalars, ARRAY_COUNT(scalars))));
}

static bool is_read(const struct decoded *instruction, size_t index) {
    const ZydisDecodedOperand *operand = &instruction->operands[index];
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK && operand->reg.value == ZYDIS_REGISTER_K0)
        return false; // means no mask
    if (operand->encoding != ZYDIS_OPERAND_ENCODING_MODRM_RM &&
        operand->encoding != ZYDIS_OPERAND_ENCODING_MASK && makes_scalar(instruction))
        return false;
    return operand->actions != ZYDIS_OPERAND_ACTION_WRITE || writes_part_only(instruction);
}

static uint64_t memory_needs(const ZydisDecodedOperandMem *memory) {
    bool is_access = memory->type != ZYDIS_MEMOP_TYPE_AGEN;
    return register_bit(memory->index) |
           (is_access && memory->segment == ZYDIS_REGISTER_FS ? bit(UNSAMPLED_FS) : 0) |
           (is_access && memory->segment == ZYDIS_REGISTER_GS ? bit(UNSAMPLED_OTHERS) : 0);
}

void unsampled_use_add(struct unsampled_use *use, const struct decoded *instruction) {
    const ZydisDecodedInstruction *info = &instruction->info;
    uint64_t reads = instruction->memory ? memory_needs(&instruction->memory->mem) : 0, writes = 0;
    for (size_t i = 0; i < info->operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        uint64_t name =
            operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_bit(operand->reg.value) : 0;
        if (name && is_read(instruction, i) && !ignores_its_sources(instruction))
            reads |= name;
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            writes |= name;
    }
    // Converting numbers to text looks at the rounding mode, which is taken to be the usual one.
    if (instruction_uses_x87(info) && info->mnemonic != ZYDIS_MNEMONIC_FNSTCW &&
        info->mnemonic != ZYDIS_MNEMONIC_FLDCW)
        reads |= bit(UNSAMPLED_OTHERS);
    use->needs |= reads & ~use->defines;
    use->defines |= writes;
}
