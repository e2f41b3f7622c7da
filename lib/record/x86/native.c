#include "record/x86/native.h"

#include <sys/mman.h>

enum { WORKSPACE_BYTES = 16 << 10, CODE_BYTES = 16 << 20, MOST_STUB_BYTES = 512 };
enum { CALLEE_SAVED = 1 << RBX | 1 << RSP | 1 << RBP | 0xf000 };
enum { MODRM_RIP_RELATIVE = 5, MODRM_REG_BITS = 0x38, PREFIX_WITHOUT_EFFECT = 0x3e };

// No page is both writable and executable, which some security policies forbid.
struct error *native_init(struct native *native) {
    _Static_assert(sizeof(struct workspace) <= WORKSPACE_BYTES, "the workspace overlaps the code");
    int writable = PROT_READ | PROT_WRITE;
    uint8_t *base = mmap(NULL, WORKSPACE_BYTES + CODE_BYTES, writable,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED)
        return error_errno("cannot map memory for the emulator");
    native->workspace = (struct workspace *)base;
    native->code = base + WORKSPACE_BYTES;
    uint8_t *shared = mmap(NULL, CODE_BYTES, writable, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return error_errno("cannot map memory for the emulator");
    native->writable_code = shared;
    // Remapping no bytes of a shared mapping makes a second view of it.
    if (mremap(shared, 0, CODE_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED, native->code) == MAP_FAILED ||
        mprotect(native->code, CODE_BYTES, PROT_READ | PROT_EXEC) != 0)
        return error_hint(error_errno("cannot map executable memory for the emulator"),
                          "allow hearth to generate code (SELinux's execmem, systemd's "
                          "MemoryDenyWriteExecute=), or record with perf");
    return NULL;
}

void native_deinit(struct native *native) {
    if (native->workspace)
        munmap(native->workspace, WORKSPACE_BYTES + CODE_BYTES);
    if (native->writable_code)
        munmap(native->writable_code, CODE_BYTES);
    stub_map_deinit(&native->stubs);
}

bool native_is_crowded(const struct native *native) {
    return native->code_size > CODE_BYTES / 2;
}

void native_clear(struct native *native) {
    native->code_size = 0;
    stub_map_deinit(&native->stubs);
}

// Sets of registers, a bit for each.
struct registers {
    uint32_t gprs, vectors, masks;
};

// What is written is loaded too, since a write may be partial or conditional.
struct usage {
    struct registers used, written;
    bool flags, x87;
};

static bool is_pure(const ZydisDecodedInstruction *info) {
    switch (info->meta.category) {
    case ZYDIS_CATEGORY_BINARY:
    case ZYDIS_CATEGORY_LOGICAL:
    case ZYDIS_CATEGORY_SHIFT:
    case ZYDIS_CATEGORY_ROTATE:
    case ZYDIS_CATEGORY_BITBYTE:
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_CMOV:
    case ZYDIS_CATEGORY_SETCC:
    case ZYDIS_CATEGORY_CONVERT:
    case ZYDIS_CATEGORY_SEMAPHORE:
    case ZYDIS_CATEGORY_X87_ALU:
    case ZYDIS_CATEGORY_FCMOV:
        return true;
    case ZYDIS_CATEGORY_FLAGOP:
        return info->mnemonic != ZYDIS_MNEMONIC_CLD && info->mnemonic != ZYDIS_MNEMONIC_STD;
    default:
        break;
    }
    switch (info->meta.isa_ext) {
    case ZYDIS_ISA_EXT_ADOX_ADCX:
    case ZYDIS_ISA_EXT_BMI1:
    case ZYDIS_ISA_EXT_BMI2:
    case ZYDIS_ISA_EXT_LZCNT:
    case ZYDIS_ISA_EXT_MMX:
    case ZYDIS_ISA_EXT_SSE:
    case ZYDIS_ISA_EXT_SSE2:
    case ZYDIS_ISA_EXT_SSE3:
    case ZYDIS_ISA_EXT_SSSE3:
    case ZYDIS_ISA_EXT_SSE4:
    case ZYDIS_ISA_EXT_SSE4A:
    case ZYDIS_ISA_EXT_AVX:
    case ZYDIS_ISA_EXT_AVX2:
    case ZYDIS_ISA_EXT_AVX_VNNI:
    case ZYDIS_ISA_EXT_AVX512EVEX:
    case ZYDIS_ISA_EXT_AVX512VEX:
    case ZYDIS_ISA_EXT_F16C:
    case ZYDIS_ISA_EXT_FMA:
    case ZYDIS_ISA_EXT_AES:
    case ZYDIS_ISA_EXT_AVXAES:
    case ZYDIS_ISA_EXT_VAES:
    case ZYDIS_ISA_EXT_GFNI:
    case ZYDIS_ISA_EXT_PCLMULQDQ:
    case ZYDIS_ISA_EXT_VPCLMULQDQ:
    case ZYDIS_ISA_EXT_SHA:
        // These write registers that they do not list.
        return info->mnemonic != ZYDIS_MNEMONIC_VZEROALL &&
               info->mnemonic != ZYDIS_MNEMONIC_VP2INTERSECTD &&
               info->mnemonic != ZYDIS_MNEMONIC_VP2INTERSECTQ;
    default:
        return false;
    }
}

static bool add_register(struct usage *usage, const ZydisDecodedOperand *operand) {
    ZydisRegister name = operand->reg.value;
    struct registers one = {0};
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        one.gprs = 1U << gpr_number(name);
        break;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        one.vectors = 1U << ZydisRegisterGetId(name);
        break;
    case ZYDIS_REGCLASS_MASK:
        one.masks = 1U << ZydisRegisterGetId(name);
        break;
    case ZYDIS_REGCLASS_FLAGS:
        usage->flags = true;
        break;
    case ZYDIS_REGCLASS_X87:
        break;
    default:
        return name == ZYDIS_REGISTER_MXCSR || name == ZYDIS_REGISTER_X87STATUS ||
               name == ZYDIS_REGISTER_X87CONTROL || name == ZYDIS_REGISTER_X87TAG;
    }
    usage->used.gprs |= one.gprs;
    usage->used.vectors |= one.vectors;
    usage->used.masks |= one.masks;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
        usage->written.gprs |= one.gprs;
        usage->written.vectors |= one.vectors;
        usage->written.masks |= one.masks;
    }
    return !(operand->attributes & ZYDIS_OATTRIB_IS_MULTISOURCE4);
}

static bool stays_in_scratch(const struct decoded *instruction, const ZydisDecodedOperand *memory) {
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    bool indexes_bits = (mnemonic == ZYDIS_MNEMONIC_BT || mnemonic == ZYDIS_MNEMONIC_BTC ||
                         mnemonic == ZYDIS_MNEMONIC_BTR || mnemonic == ZYDIS_MNEMONIC_BTS) &&
                        instruction->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
    return memory == instruction->memory && memory->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
           memory->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM && memory->size &&
           memory->size / 8 <= VECTOR_BYTES && !indexes_bits;
}

static bool find_usage(const struct decoded *instruction, struct usage *usage) {
    const ZydisDecodedInstruction *info = &instruction->info;
    if (!is_pure(info) || info->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED)
        return false;
    usage->x87 = instruction_uses_x87(info);
    for (size_t i = 0; i < info->operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && !add_register(usage, operand))
            return false;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !stays_in_scratch(instruction, operand))
            return false;
    }
    return true;
}

// The instruction as its stub runs it, but for the distance to the scratch operand.
struct copy {
    struct stub_key key;
    size_t size, distance_offset; // the offset is 0 without a memory operand
};

static struct copy copy_instruction(const struct decoded *instruction) {
    const ZydisDecodedInstruction *info = &instruction->info;
    struct copy copy = {.size = info->length};
    uint8_t *bytes = copy.key.bytes;
    if (!instruction->memory) {
        memcpy(bytes, instruction->bytes, info->length);
        return copy;
    }
    size_t modrm = info->raw.modrm.offset;
    size_t rest = modrm + 1 + !!(info->attributes & ZYDIS_ATTRIB_HAS_SIB) + info->raw.disp.size / 8;
    memcpy(bytes, instruction->bytes, modrm + 1);
    for (size_t i = 0; i < info->raw.prefix_count; i++)
        if (bytes[i] == 0x64 || bytes[i] == 0x65 || bytes[i] == 0x67 || bytes[i] == 0xf0)
            bytes[i] = PREFIX_WITHOUT_EFFECT; // was FS, GS, address size or LOCK
    bytes[modrm] = (bytes[modrm] & MODRM_REG_BITS) | MODRM_RIP_RELATIVE;
    copy.distance_offset = modrm + 1;
    copy.size = copy.distance_offset + sizeof(int32_t) + info->length - rest;
    memcpy(bytes + copy.distance_offset + sizeof(int32_t), instruction->bytes + rest,
           info->length - rest);
    return copy;
}

struct assembler {
    uint8_t bytes[MOST_STUB_BYTES];
    size_t size;
    uintptr_t address;
};

static void emit(struct assembler *out, const uint8_t *bytes, size_t size) {
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

#define EMIT(out, ...)                                                                             \
    emit(out, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

// Points the displacement at `offset`, in the instruction just emitted, at `target`.
static void aim(struct assembler *out, size_t offset, const void *target) {
    int32_t distance = (int32_t)((uintptr_t)target - (out->address + out->size));
    memcpy(out->bytes + offset, &distance, sizeof(distance));
}

// Ends an instruction whose operands are register `number` and `place`.
static void emit_operands(struct assembler *out, unsigned number, const void *place) {
    EMIT(out, (number & 7) << 3 | MODRM_RIP_RELATIVE, 0, 0, 0, 0);
    aim(out, out->size - sizeof(int32_t), place);
}

enum direction { LOAD, STORE };

#define FOR_EACH_BIT(number, set)                                                                  \
    for (uint32_t left = (set), number; left && (number = __builtin_ctz(left), 1); left &= left - 1)

static void move_gprs(struct assembler *out, enum direction way, uint32_t set,
                      const uint64_t *places) {
    FOR_EACH_BIT(number, set) {
        EMIT(out, number & 8 ? 0x4c : 0x48, way == STORE ? 0x89 : 0x8b); // MOV
        emit_operands(out, number, &places[number]);
    }
}

static void move_vectors(struct assembler *out, enum direction way, uint32_t set, unsigned width,
                         const struct cpu *cpu) {
    FOR_EACH_BIT(number, set) {
        uint8_t high_bits = (number & 8 ? 0 : 0x80) | (number & 16 ? 0 : 0x10);
        if (width == 64)
            EMIT(out, 0x62, high_bits | 0x61, 0x7c, 0x48); // EVEX
        else if (width == 32)
            EMIT(out, 0xc5, high_bits | 0x7c); // VEX
        else
            EMIT(out, number & 8 ? 0x44 : 0x40, 0x0f);
        EMIT(out, way == STORE ? 0x11 : 0x10); // MOVUPS
        emit_operands(out, number, cpu->vectors[number]);
    }
}

static void move_masks(struct assembler *out, enum direction way, uint32_t set,
                       const struct cpu *cpu) {
    FOR_EACH_BIT(number, set) {
        EMIT(out, 0xc4, 0xe1, 0xf8, way == STORE ? 0x91 : 0x90); // KMOVQ
        emit_operands(out, number, &cpu->masks[number]);
    }
}

// Far quicker than POPF and PUSHF, at the price of AX.
static void move_flags(struct assembler *out, enum direction way, const struct cpu *cpu) {
    if (way == LOAD) {
        EMIT(out, 0x0f, 0xb7); // MOVZX
        emit_operands(out, RAX, &cpu->overflow);
        EMIT(out, 0x04, 0x7f, 0x9e); // ADD AL, 127; SAHF
    } else {
        EMIT(out, 0x9f, 0x0f, 0x90, 0xc0, 0x66, 0x89); // LAHF; SETO AL; MOV
        emit_operands(out, RAX, &cpu->overflow);
    }
}

// The thread's MXCSR stays in the processor for a whole run, and FXRSTOR must not change it.
static void move_x87(struct assembler *out, enum direction way, const struct cpu *cpu) {
    if (way == LOAD) {
        EMIT(out, 0x0f, 0xae); // STMXCSR
        emit_operands(out, 3, cpu->x87 + FXSAVE_MXCSR_OFFSET);
        EMIT(out, 0x0f, 0xae); // FXRSTOR
        emit_operands(out, 1, cpu->x87);
    } else {
        EMIT(out, 0x0f, 0xae); // FXSAVE
        emit_operands(out, 0, cpu->x87);
        EMIT(out, 0xdb, 0xe3); // FNINIT
    }
}

static void assemble(struct assembler *out, const struct workspace *workspace,
                     const struct copy *copy, const struct usage *usage, bool is_legacy) {
    const struct cpu *cpu = &workspace->cpu;
    unsigned width = is_legacy ? 16 : cpu_vector_bytes();
    move_gprs(out, STORE, usage->used.gprs & CALLEE_SAVED, workspace->host_gpr);
    if (usage->x87)
        move_x87(out, LOAD, cpu);
    if (usage->flags)
        move_flags(out, LOAD, cpu);
    move_vectors(out, LOAD, usage->used.vectors, width, cpu);
    move_masks(out, LOAD, usage->used.masks, cpu);
    move_gprs(out, LOAD, usage->used.gprs, cpu->gpr);

    size_t start = out->size;
    emit(out, copy->key.bytes, copy->size);
    if (copy->distance_offset)
        aim(out, start + copy->distance_offset, workspace->operand);

    move_gprs(out, STORE, usage->written.gprs, cpu->gpr);
    move_masks(out, STORE, usage->written.masks, cpu);
    move_vectors(out, STORE, usage->written.vectors, width, cpu);
    if (usage->flags)
        move_flags(out, STORE, cpu);
    if (usage->x87)
        move_x87(out, STORE, cpu);
    if (usage->used.vectors && !is_legacy)
        EMIT(out, 0xc5, 0xf8, 0x77); // VZEROUPPER
    move_gprs(out, LOAD, usage->used.gprs & CALLEE_SAVED, workspace->host_gpr);
    EMIT(out, 0xc3); // RET
}

native_stub *native_compile(struct native *native, const struct decoded *instruction) {
    struct usage usage = {0};
    if (!find_usage(instruction, &usage) || native->code_size + MOST_STUB_BYTES > CODE_BYTES)
        return NULL;
    struct copy copy = copy_instruction(instruction);
    if (copy.size > ZYDIS_MAX_INSTRUCTION_LENGTH)
        return NULL;
    native_stub **stub = stub_map_slot(&native->stubs, copy.key);
    if (*stub)
        return *stub;
    struct assembler out = {.address = (uintptr_t)(native->code + native->code_size)};
    assemble(&out, native->workspace, &copy, &usage,
             instruction->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY);
    memcpy(native->writable_code + native->code_size, out.bytes, out.size);
    native->code_size += align_up(out.size, 16);
    return *stub = (native_stub *)out.address;
}
