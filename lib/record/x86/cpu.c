// Moves registers between a stopped thread and the recorder.
#include "record/x86/cpu.h"

#include "record/process/proc.h"

#include <asm/perf_regs.h>
#include <cpuid.h>
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

enum { CODE_SEGMENT_64 = 0x33, USUAL_MXCSR = 0x1f80, USUAL_X87_CONTROL = 0x37f };

// The kernel's ERESTARTNOHAND, which programs never see.
enum { RESTART_UNLESS_HANDLED = -514 };

// The parts of an XSAVE area. Those after the first two lie where CPUID says.
enum { PART_YMM = 2, PART_MASKS = 5, PART_ZMM_UPPER = 6, PART_ZMM_EXTRA = 7, PART_COUNT };
enum { FXSAVE_XMM_OFFSET = 160, XSAVE_MOST_BYTES = 4096 };

const struct machine host_machine = {
    .name = "x86_64",
    .stack_pointer = 7,
    .frame_pointer = 6,
    .sampled_registers = ((1 << (PERF_REG_X86_FLAGS + 1)) - 1) | 0xff << PERF_REG_X86_R8,
    .red_zone = 128,
};

unsigned cpu_vector_bytes(void) {
    return __builtin_cpu_supports("avx512bw") ? 64 : __builtin_cpu_supports("avx") ? 32 : 16;
}

// CPUID traps in a virtual machine, so it is asked once.
static size_t part_offset(unsigned part) {
    static unsigned offsets[PART_COUNT];
    unsigned size, unused[2];
    if (!offsets[part])
        __get_cpuid_count(0xd, part, &size, &offsets[part], &unused[0], &unused[1]);
    return offsets[part];
}

static void load_lanes(struct cpu *cpu, const uint8_t *from, size_t first, size_t lane,
                       size_t size) {
    for (size_t i = 0; i < 16; i++)
        memcpy(cpu->vectors[first + i] + lane, from + i * size, size);
}

static bool load_vectors(struct cpu *cpu, pid_t tid) {
    unsigned width = cpu_vector_bytes();
    uint8_t area[XSAVE_MOST_BYTES];
    struct iovec place = {area, width > 16 ? sizeof(area) : FXSAVE_BYTES};
    if (ptrace(PTRACE_GETREGSET, tid, (long)(width > 16 ? NT_X86_XSTATE : NT_PRFPREG), &place) != 0)
        return false;
    memcpy(cpu->x87, area, FXSAVE_BYTES);
    memcpy(&cpu->mxcsr, area + FXSAVE_MXCSR_OFFSET, sizeof(cpu->mxcsr));
    load_lanes(cpu, area + FXSAVE_XMM_OFFSET, 0, 0, 16);
    if (width >= 32)
        load_lanes(cpu, area + part_offset(PART_YMM), 0, 16, 16);
    if (width == 64) {
        load_lanes(cpu, area + part_offset(PART_ZMM_UPPER), 0, 32, 32);
        load_lanes(cpu, area + part_offset(PART_ZMM_EXTRA), 16, 0, 64);
        memcpy(cpu->masks, area + part_offset(PART_MASKS), sizeof(cpu->masks));
    }
    return true;
}

static bool is_in_system_call(const struct user_regs_struct *regs) {
    return (int64_t)regs->orig_rax >= 0;
}

static void load_flags(struct cpu *cpu, uint64_t flags) {
    cpu->flags = (uint8_t)flags;
    cpu->overflow = (flags & FLAG_OVERFLOW) != 0;
    cpu->direction = flags & FLAG_DIRECTION;
}

enum origin cpu_load(struct cpu *cpu, pid_t tid) {
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &r) != 0)
        return ORIGIN_GONE;
    if (r.cs != CODE_SEGMENT_64)
        return ORIGIN_FOREIGN;
    const uint64_t gpr[] = {r.rax, r.rcx, r.rdx, r.rbx,     r.rsp,    r.rbp, r.rsi,
                            r.rdi, r.r8,  r.r9,  r.r10,     r.r11,    r.r12, r.r13,
                            r.r14, r.r15, 0,     r.fs_base, r.gs_base};
    memcpy(cpu->gpr, gpr, sizeof(gpr));
    cpu->ip = r.rip;
    cpu->unknown = 0;
    load_flags(cpu, r.eflags);
    if (!load_vectors(cpu, tid))
        return ORIGIN_GONE;
    // The processor sets the resume flag when an instruction faults.
    return is_in_system_call(&r) || r.eflags & FLAG_RESUME ? ORIGIN_KERNEL : ORIGIN_PROGRAM;
}

// Compiled code ignores the lanes that its first write to a vector register leaves alone, so zero
// serves for them.
void cpu_load_sampled(struct cpu *cpu, const uint64_t *registers, uint64_t thread_pointer) {
    static const uint8_t perf_numbers[] = {PERF_REG_X86_AX, PERF_REG_X86_CX, PERF_REG_X86_DX,
                                           PERF_REG_X86_BX, PERF_REG_X86_SP, PERF_REG_X86_BP,
                                           PERF_REG_X86_SI, PERF_REG_X86_DI};
    *cpu = (struct cpu){.ip = registers[PERF_REG_X86_IP], .mxcsr = USUAL_MXCSR};
    for (size_t i = 0; i < ARRAY_COUNT(perf_numbers); i++) {
        cpu->gpr[i] = registers[perf_numbers[i]];
        cpu->gpr[ARRAY_COUNT(perf_numbers) + i] = registers[PERF_REG_X86_R8 + i];
    }
    memcpy(cpu->x87, &(uint16_t){USUAL_X87_CONTROL}, sizeof(uint16_t));
    cpu->gpr[FS_BASE] = thread_pointer;
    cpu->unknown = ~((uint64_t)(thread_pointer != 0) << UNSAMPLED_FS);
    load_flags(cpu, registers[PERF_REG_X86_FLAGS]);
}

void cpu_complete(struct cpu *cpu, const struct cpu *stopped) {
    for (size_t i = 0; i < VECTOR_COUNT; i++)
        if (cpu->unknown >> (UNSAMPLED_VECTORS + i) & 1)
            memcpy(cpu->vectors[i], stopped->vectors[i], VECTOR_BYTES);
    for (size_t i = 0; i < MASK_COUNT; i++)
        if (cpu->unknown >> (UNSAMPLED_MASKS + i) & 1)
            cpu->masks[i] = stopped->masks[i];
    memcpy(cpu->x87, stopped->x87, FXSAVE_BYTES);
    cpu->mxcsr = stopped->mxcsr;
    cpu->gpr[FS_BASE] = stopped->gpr[FS_BASE];
    cpu->gpr[GS_BASE] = stopped->gpr[GS_BASE];
    cpu->unknown = 0;
}

bool cpu_has_shadow_stack(pid_t tid) {
    SCOPED(buffer_deinit) struct buffer status = {0};
    proc_read(&status, "/proc/%d/status", tid);
    return text_starts_with(proc_field(&status, "x86_Thread_features:"), "shstk");
}

bool system_call_get(pid_t tid, struct system_call *call) {
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &r) != 0 || r.cs != CODE_SEGMENT_64 ||
        !is_in_system_call(&r))
        return false;
    *call = (struct system_call){
        (long)r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}, (int64_t)r.rax};
    return true;
}

void system_call_resume(pid_t tid) {
    ptrace(PTRACE_POKEUSER, tid, offsetof(struct user_regs_struct, rax),
           (long)RESTART_UNLESS_HANDLED);
}
