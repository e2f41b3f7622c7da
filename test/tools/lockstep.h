// Runs the emulator beside a real, single-stepped thread, and exits at the first difference in
// their branches, data accesses, registers or memory.
#pragma once

#include "record/x86/cpu.h"
#include "support/hash.h"

#include <Zydis/Zydis.h>
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

struct lockstep {
    pid_t pid;
    struct emulator *emulator;
    struct memory *memory;
    struct mappings mappings;
    struct path path;
    struct cpu real;
    uint64_t instructions;
    char last_text[96]; // of the last instruction that was no branch
};

struct real_instruction {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool decode(const void *bytes, size_t size, struct real_instruction *out) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &out->info, out->operands));
}

static size_t read_real(const struct lockstep *pair, uint64_t address, void *bytes, size_t size) {
    struct iovec local = {bytes, size}, remote = {(void *)address, size};
    ssize_t count = process_vm_readv(pair->pid, &local, 1, &remote, 1, 0);
    return count < 0 ? 0 : count;
}

static void expect(const struct lockstep *pair, bool is_equal, const char *what, size_t index) {
    if (!is_equal)
        errx(1, "%s %zu differs at %#" PRIx64 ", after %s", what, index, pair->real.ip,
             pair->last_text);
}

static void lockstep_init(struct lockstep *pair, pid_t pid) {
    *pair = (struct lockstep){.pid = pid, .memory = memory_create()};
    struct error *failure = emulator_create(&pair->emulator);
    if (failure)
        errx(1, "%s", failure->message);
}

static void lockstep_deinit(struct lockstep *pair) {
    emulator_destroy(pair->emulator);
    memory_destroy(pair->memory);
    mappings_deinit(&pair->mappings);
    vector_deinit(&pair->path.branches);
    vector_deinit(&pair->path.accesses);
}

// Starts a burst from where the real thread is.
static void lockstep_begin(struct lockstep *pair) {
    if (pair->mappings.needs_polling || !pair->mappings.list.count)
        mappings_read(&pair->mappings, pair->pid);
    memory_open(pair->memory, pair->pid, &pair->mappings);
    emulator_load(pair->emulator, pair->memory);
    cpu_load(&pair->real, pair->pid);
}

// Emulates through the next taken branch.
static enum stop lockstep_predict(struct lockstep *pair) {
    pair->path.branches.count = pair->path.accesses.count = 0;
    pair->path.budget = 2000;
    pair->path.has_read_clock = false;
    emulator_catch_faults(pair->emulator);
    enum stop stop = emulator_run(pair->emulator, &pair->path, 1);
    emulator_release_faults();
    return !stop && pair->path.has_read_clock ? STOP_UNKNOWN_VALUE : stop;
}

static uint64_t register_value(const struct cpu *cpu, ZydisRegister name) {
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? cpu->gpr[whole - ZYDIS_REGISTER_RAX]
               : 0;
}

// Zydis works the address out, independently of the emulator.
static uint64_t real_address(const struct cpu *cpu, const struct real_instruction *instruction,
                             const ZydisDecodedOperand *operand) {
    static ZydisRegisterContext context;
    context.values[operand->mem.base] = register_value(cpu, operand->mem.base);
    context.values[operand->mem.index] = register_value(cpu, operand->mem.index);
    ZyanU64 address;
    ZydisCalcAbsoluteAddressEx(&instruction->info, operand, cpu->ip, &context, &address);
    return address + (operand->mem.segment == ZYDIS_REGISTER_FS ? cpu->gpr[FS_BASE] : 0);
}

// Matches the instruction that is about to run with the predicted accesses from `next` on.
static void check_accesses(const struct lockstep *pair, const struct real_instruction *instruction,
                           size_t *next) {
    const struct access_list *accesses = &pair->path.accesses;
    ZydisInstructionCategory category = instruction->info.meta.category;
    if (category == ZYDIS_CATEGORY_STRINGOP || category == ZYDIS_CATEGORY_AVX2GATHER ||
        category == ZYDIS_CATEGORY_GATHER || category == ZYDIS_CATEGORY_SCATTER)
        while (*next < accesses->count && accesses->items[*next].ip == pair->real.ip)
            ++*next;
    if (category == ZYDIS_CATEGORY_WIDENOP || category == ZYDIS_CATEGORY_NOP ||
        category == ZYDIS_CATEGORY_PREFETCH)
        return;
    for (size_t i = 0; i < instruction->info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
            continue;
        expect(pair, *next < accesses->count, "presence of access", *next);
        const struct access *access = &accesses->items[(*next)++];
        expect(pair,
               access->ip == pair->real.ip && access->size == operand->size / 8 &&
                   access->address == real_address(&pair->real, instruction, operand),
               "access", *next);
    }
}

// Not where the last x87 instruction and its operand lay, which are in the emulator's own memory.
static void check_x87(const struct lockstep *pair, const struct cpu *emulated) {
    enum { CONTROL_STATUS_AND_TAGS = 5, FIRST_REGISTER = 32, REGISTER_BYTES = 10 };
    expect(pair, !memcmp(emulated->x87, pair->real.x87, CONTROL_STATUS_AND_TAGS), "x87 state", 0);
    for (size_t i = 0, at = FIRST_REGISTER; i < 8; i++, at += 16)
        expect(pair, !memcmp(emulated->x87 + at, pair->real.x87 + at, REGISTER_BYTES), "st", i);
}

static void check_state(const struct lockstep *pair) {
    const struct cpu *emulated = emulator_cpu(pair->emulator), *real = &pair->real;
    enum { STATUS_FLAGS = FLAG_CARRY | FLAG_PARITY | FLAG_ADJUST | FLAG_ZERO | FLAG_SIGN };
    expect(pair, emulated->ip == real->ip, "ip", 0);
    for (size_t i = 0; i < GPR_COUNT; i++)
        expect(pair, emulated->gpr[i] == real->gpr[i], "register", i);
    expect(pair,
           !((emulated->flags ^ real->flags) & STATUS_FLAGS) &&
               emulated->overflow == real->overflow && emulated->direction == real->direction,
           "flag", 0);
    for (size_t i = 0; i < VECTOR_COUNT; i++)
        expect(pair, !memcmp(emulated->vectors[i], real->vectors[i], VECTOR_BYTES), "vector", i);
    for (size_t i = 0; i < MASK_COUNT; i++)
        expect(pair, emulated->masks[i] == real->masks[i], "mask", i);
    expect(pair, emulated->mxcsr == real->mxcsr, "mxcsr", 0);
    check_x87(pair, emulated);
    VECTOR_FOR_EACH (access, &pair->path.accesses) {
        uint8_t ours[PIECE_SIZE], theirs[PIECE_SIZE];
        expect(pair,
               memory_read(pair->memory, access->address, ours, access->size) &&
                   read_real(pair, access->address, theirs, access->size) == access->size &&
                   !memcmp(ours, theirs, access->size),
               "memory of size", access->size);
    }
}

// Returns the signal that stopped the thread, or 0 if it has ended.
static int lockstep_resume(struct lockstep *pair, enum __ptrace_request how) {
    int status;
    if (ptrace(how, pair->pid, NULL, NULL) != 0 || waitpid(pair->pid, &status, 0) < 0)
        err(1, "cannot step");
    if (!WIFSTOPPED(status))
        return 0;
    cpu_load(&pair->real, pair->pid);
    return WSTOPSIG(status);
}

static void describe(struct lockstep *pair, const struct real_instruction *instruction) {
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterFormatInstruction(&formatter, &instruction->info, instruction->operands,
                                    instruction->info.operand_count_visible, pair->last_text,
                                    sizeof(pair->last_text), pair->real.ip, NULL);
}

// Really runs what was predicted, and compares. Returns the signal of a fault on the way, or 0.
static int lockstep_confirm(struct lockstep *pair) {
    struct branch predicted = pair->path.branches.items[0];
    size_t next_access = 0;
    for (bool has_branched = false; !has_branched; pair->instructions++) {
        uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
        struct real_instruction instruction;
        uint64_t ip = pair->real.ip;
        expect(pair, decode(bytes, read_real(pair, ip, bytes, sizeof(bytes)), &instruction),
               "decoding", 0);
        bool is_branch = instruction.info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
        if (!is_branch)
            describe(pair, &instruction);
        check_accesses(pair, &instruction, &next_access);
        int signal = lockstep_resume(pair, PTRACE_SINGLESTEP);
        if (signal != SIGTRAP)
            return signal;
        uint64_t next = ip + instruction.info.length;
        has_branched =
            is_branch && (pair->real.ip != next || (ip == predicted.from && next == predicted.to));
        expect(pair, !has_branched || (ip == predicted.from && pair->real.ip == predicted.to),
               "branch", 0);
    }
    expect(pair, next_access == pair->path.accesses.count, "number of accesses", next_access);
    check_state(pair);
    return 0;
}
