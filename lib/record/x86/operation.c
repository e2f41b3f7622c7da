// Control flow, the stack, strings and plain moves get semantics of their own. All else is native.
#include "record/x86/operation.h"

#include "binary/machine/x86_access.h"

static void stop(struct operation *operation, enum stop reason) {
    operation->kind = DO_STOP;
    operation->detail = reason;
}

static bool is_plain_gpr(const ZydisDecodedOperand *operand) {
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return false;
    ZydisRegister name = operand->reg.value;
    return name >= ZYDIS_REGISTER_AL && name <= ZYDIS_REGISTER_R15 &&
           !(name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH);
}

// Writing one of these replaces the whole register.
static bool is_wide_gpr(const ZydisDecodedOperand *operand) {
    return is_plain_gpr(operand) && operand->size >= 32;
}

static void set_address(struct operation *operation, const struct decoded *instruction,
                        uint64_t next) {
    const ZydisDecodedOperandMem *memory = &instruction->memory->mem;
    operation->displacement = memory->disp.value;
    if (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP)
        operation->displacement += (int64_t)next;
    else if (memory->base)
        operation->base = gpr_number(memory->base);
    if (memory->index && memory->type != ZYDIS_MEMOP_TYPE_VSIB) {
        operation->index = gpr_number(memory->index);
        operation->shift = __builtin_ctz(memory->scale);
    }
    operation->has_short_address = instruction->info.address_width == 32;
    if (memory->type != ZYDIS_MEMOP_TYPE_AGEN && memory->segment == ZYDIS_REGISTER_FS)
        operation->segment = FS_BASE;
    if (memory->type != ZYDIS_MEMOP_TYPE_AGEN && memory->segment == ZYDIS_REGISTER_GS)
        operation->segment = GS_BASE;
}

static bool set_source(struct operation *operation, const ZydisDecodedOperand *source,
                       uint64_t next) {
    if (is_plain_gpr(source))
        operation->reg = gpr_number(source->reg.value);
    else if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        operation->constant = source->imm.value.u + (source->imm.is_relative ? next : 0);
    else
        return source->type == ZYDIS_OPERAND_TYPE_MEMORY;
    return true;
}

static bool decode_move(struct operation *operation, const struct decoded *instruction) {
    const ZydisDecodedOperand *to = &instruction->operands[0], *from = &instruction->operands[1];
    if (to->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        operation->kind = DO_STORE;
        return set_source(operation, from, 0);
    }
    if (!is_wide_gpr(to))
        return false;
    operation->reg = gpr_number(to->reg.value);
    if (from->type == ZYDIS_OPERAND_TYPE_MEMORY && from->mem.type == ZYDIS_MEMOP_TYPE_MEM) {
        operation->kind = DO_LOAD;
        return true;
    }
    if (is_wide_gpr(from)) {
        operation->kind = DO_MOVE;
        operation->base = gpr_number(from->reg.value);
        operation->constant = to->size == 32 ? UINT32_MAX : UINT64_MAX;
        return true;
    }
    operation->kind = DO_ADDRESS;
    operation->has_short_address |= to->size == 32;
    if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        operation->displacement = from->imm.value.s;
    return from->type != ZYDIS_OPERAND_TYPE_REGISTER;
}

static bool decode_string(struct operation *operation, const struct decoded *instruction) {
    const ZydisDecodedInstruction *info = &instruction->info;
    uint8_t opcode = info->opcode & ~1;
    operation->kind = opcode == 0xa4 ? DO_COPY_STRING : DO_FILL_STRING;
    operation->size = info->operand_width / 8;
    operation->detail = (info->attributes & ZYDIS_ATTRIB_HAS_REP) != 0;
    return (opcode == 0xa4 || opcode == 0xaa) && info->address_width == 64 &&
           !(info->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT | ZYDIS_ATTRIB_HAS_REPNE));
}

// AVX2 has DATA, MEMORY, MASK. AVX-512 has the mask in the middle, and a scatter's data last.
static bool decode_lanes(struct operation *operation, const struct decoded *instruction) {
    const ZydisDecodedInstruction *info = &instruction->info;
    const ZydisDecodedOperand *operands = instruction->operands;
    if (info->opcode > 0xa3 || operation->has_short_address)
        return false; // the higher opcodes only prefetch
    bool is_avx2 = info->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX;
    unsigned index_size = info->opcode & 1 ? 8 : 4;
    operation->kind = DO_GATHER_OR_SCATTER;
    operation->shift = __builtin_ctz(instruction->memory->mem.scale);
    operation->lanes = (struct lanes){
        .data = ZydisRegisterGetId(operands[instruction->memory == operands ? 2 : 0].reg.value),
        .indices = ZydisRegisterGetId(instruction->memory->mem.index),
        .mask = ZydisRegisterGetId(operands[is_avx2 ? 2 : 1].reg.value),
        .count = info->avx.vector_length / 8 / max_u64(index_size, operation->size),
        .index_size = index_size,
        .mask_is_vector = is_avx2,
    };
    operation->cost = operation->lanes.count;
    return true;
}

// AMD obeys this on a branch, and Intel does not.
static bool asks_for_16_bits(const ZydisDecodedInstruction *info) {
    for (size_t i = 0; i < info->raw.prefix_count; i++)
        if (info->raw.prefixes[i].value == 0x66)
            return !info->raw.rex.W;
    return false;
}

static bool decode_branch(struct operation *operation, const struct decoded *instruction,
                          enum operation_kind kind, uint64_t next) {
    const ZydisDecodedInstruction *info = &instruction->info;
    operation->kind = kind;
    operation->detail = info->opcode & 0xf;
    if (info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || asks_for_16_bits(info))
        return false;
    return !info->operand_count_visible || set_source(operation, &instruction->operands[0], next);
}

static bool is_conditional_jump(const ZydisDecodedInstruction *info) {
    return info->meta.category == ZYDIS_CATEGORY_COND_BR &&
           info->opcode >> 4 == (info->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 7 : 8);
}

static bool has_no_effect(const ZydisDecodedInstruction *info) {
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
        return info->opcode == 0x90 || info->opcode == 0x1f; // the others are reserved
    case ZYDIS_MNEMONIC_PAUSE:
        return !info->raw.rex.B; // or AMD takes it for XCHG
    case ZYDIS_MNEMONIC_ENDBR64:
    case ZYDIS_MNEMONIC_LFENCE:
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_SFENCE:
        return true;
    default:
        return info->meta.category == ZYDIS_CATEGORY_PREFETCH &&
               info->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    }
}

// False if the instruction has no semantics of its own.
static bool decode_special(struct operation *operation, const struct decoded *instruction,
                           uint64_t next) {
    const ZydisDecodedInstruction *info = &instruction->info;
    const ZydisDecodedOperand *first = &instruction->operands[0];
    switch (info->mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_LEA:
        return decode_move(operation, instruction);
    case ZYDIS_MNEMONIC_PUSH:
        operation->kind = DO_PUSH;
        return info->operand_width == 64 && set_source(operation, first, next);
    case ZYDIS_MNEMONIC_POP:
        operation->kind = DO_POP;
        return info->operand_width == 64 && is_plain_gpr(first) && set_source(operation, first, 0);
    case ZYDIS_MNEMONIC_LEAVE:
        operation->kind = DO_LEAVE;
        return info->operand_width == 64;
    case ZYDIS_MNEMONIC_JMP:
        return decode_branch(operation, instruction, DO_JUMP, next);
    case ZYDIS_MNEMONIC_JRCXZ:
        return decode_branch(operation, instruction, DO_JUMP_IF_NO_COUNT, next);
    case ZYDIS_MNEMONIC_CALL:
        return decode_branch(operation, instruction, DO_CALL, next);
    case ZYDIS_MNEMONIC_RET:
        return decode_branch(operation, instruction, DO_RETURN, next);
    case ZYDIS_MNEMONIC_CLD:
    case ZYDIS_MNEMONIC_STD:
        operation->kind = DO_SET_DIRECTION;
        operation->detail = info->mnemonic == ZYDIS_MNEMONIC_STD;
        return true;
    case ZYDIS_MNEMONIC_VZEROUPPER:
    case ZYDIS_MNEMONIC_VZEROALL:
        operation->kind = DO_ZERO_UPPER;
        operation->size = info->mnemonic == ZYDIS_MNEMONIC_VZEROUPPER ? 16 : 0;
        return true;
    case ZYDIS_MNEMONIC_RDSSPQ:
        operation->kind = DO_READ_SHADOW_STACK;
        return true;
    case ZYDIS_MNEMONIC_SYSCALL:
        stop(operation, STOP_SYSTEM_CALL);
        return true;
    case ZYDIS_MNEMONIC_RDTSC:
    case ZYDIS_MNEMONIC_RDTSCP:
        operation->kind = DO_READ_CLOCK;
        operation->detail = info->mnemonic == ZYDIS_MNEMONIC_RDTSCP;
        return true;
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_RDPID:
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
        stop(operation, STOP_UNKNOWN_VALUE);
        return true;
    default:
        break;
    }
    if (is_conditional_jump(info))
        return decode_branch(operation, instruction, DO_JUMP_IF, next);
    if (info->meta.category == ZYDIS_CATEGORY_STRINGOP)
        return decode_string(operation, instruction);
    if (instruction->memory && instruction->memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        return decode_lanes(operation, instruction);
    operation->kind = DO_NOTHING;
    return has_no_effect(info);
}

// Only instructions that are slow on every processor stand out.
static uint8_t estimate_cost(const struct operation *operation, ZydisMnemonic mnemonic) {
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_PAUSE:
        return 150;
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_RDTSC:
    case ZYDIS_MNEMONIC_RDTSCP:
        return 60;
    case ZYDIS_MNEMONIC_DIV:
    case ZYDIS_MNEMONIC_IDIV:
    case ZYDIS_MNEMONIC_DIVSD:
    case ZYDIS_MNEMONIC_SQRTSD:
    case ZYDIS_MNEMONIC_VDIVSD:
    case ZYDIS_MNEMONIC_VSQRTSD:
        return 25;
    default:
        return operation->access & ACCESS_ATOMIC ? 40 : 1;
    }
}

static void classify(struct native *native, struct decoded *instruction, uint64_t next,
                     struct operation *operation) {
    for (size_t i = 0; i < instruction->info.operand_count_visible && !instruction->memory; i++)
        if (instruction->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            instruction->memory = &instruction->operands[i];
    if (instruction->memory) {
        set_address(operation, instruction, next);
        struct x86_access access = x86_access_of(&instruction->info, instruction->memory);
        operation->size = access.size;
        operation->access = access.kind;
    }
    operation->length = instruction->info.length;
    operation->cost = estimate_cost(operation, instruction->info.mnemonic);
    if (decode_special(operation, instruction, next))
        return;
    operation->kind = instruction->memory ? DO_NATIVE_ON_MEMORY : DO_NATIVE;
    operation->stub = native_compile(native, instruction);
    if (!operation->stub)
        stop(operation, STOP_UNSUPPORTED);
}

// Zydis 4.0 takes R13D for the base of a 32-bit address that has none.
static bool may_be_misread(const ZydisDecodedInstruction *info) {
    return info->address_width == 32 && info->attributes & ZYDIS_ATTRIB_HAS_SIB &&
           info->raw.modrm.mod == 0 && info->raw.sib.base == RBP;
}

bool operation_decode(struct native *native, struct text code, uint64_t address,
                      struct operation *operation, struct unsampled_use *use) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct decoded instruction;
    instruction.bytes = (const uint8_t *)code.data;
    instruction.memory = NULL;
    ZyanStatus status = ZydisDecoderDecodeFull(&decoder, code.data, code.size, &instruction.info,
                                               instruction.operands);
    *operation = (struct operation){.reg = ZERO, .segment = ZERO, .base = ZERO, .index = ZERO};
    if (status == ZYDIS_STATUS_NO_MORE_DATA)
        return false;
    if (ZYAN_SUCCESS(status) && !may_be_misread(&instruction.info)) {
        classify(native, &instruction, address + instruction.info.length, operation);
        if (operation->kind != DO_STOP && operation->kind != DO_NOTHING)
            unsampled_use_add(use, &instruction);
    } else {
        operation->length = min_u64(code.size, ZYDIS_MAX_INSTRUCTION_LENGTH);
        stop(operation, STOP_UNSUPPORTED);
    }
    return true;
}
