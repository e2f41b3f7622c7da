// Moves registers between a stopped thread and the recorder.
#include "record/x86/cpu.h"

#include <cpuid.h>
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

enum { CODE_SEGMENT_64 = 0x33, SYSCALL_LENGTH = 2 };

// The parts of an XSAVE area. Those after the first two lie where CPUID says.
enum { PART_YMM = 2, PART_MASKS = 5, PART_ZMM_UPPER = 6, PART_ZMM_EXTRA = 7, PART_COUNT };
enum { FXSAVE_XMM_OFFSET = 160, XSAVE_MOST_BYTES = 4096 };

const struct machine host_machine = {
    .name = "x86_64", .stack_pointer = 7, .frame_pointer = 6, .red_zone = 128};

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

enum origin cpu_load(struct cpu *cpu, pid_t tid) {
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &r) != 0)
        return ORIGIN_GONE;
    if (r.cs != CODE_SEGMENT_64)
        return ORIGIN_FOREIGN;
    if (is_in_system_call(&r) && system_call_will_restart((int64_t)r.rax))
        return ORIGIN_BLOCKED;
    const uint64_t gpr[] = {r.rax, r.rcx, r.rdx, r.rbx,     r.rsp,    r.rbp, r.rsi,
                            r.rdi, r.r8,  r.r9,  r.r10,     r.r11,    r.r12, r.r13,
                            r.r14, r.r15, 0,     r.fs_base, r.gs_base};
    memcpy(cpu->gpr, gpr, sizeof(gpr));
    cpu->ip = r.rip;
    cpu->flags = (uint8_t)r.eflags;
    cpu->overflow = (r.eflags & FLAG_OVERFLOW) != 0;
    cpu->direction = r.eflags & FLAG_DIRECTION;
    if (!load_vectors(cpu, tid))
        return ORIGIN_GONE;
    // The processor sets the resume flag when an instruction faults.
    return is_in_system_call(&r) || r.eflags & FLAG_RESUME ? ORIGIN_KERNEL : ORIGIN_PROGRAM;
}

bool cpu_has_shadow_stack(pid_t tid) {
    enum { NOTE_SHADOW_STACK = 0x204 };
    uint64_t pointer;
    struct iovec place = {&pointer, sizeof(pointer)};
    return ptrace(PTRACE_GETREGSET, tid, (long)NOTE_SHADOW_STACK, &place) == 0;
}

bool system_call_get(pid_t tid, struct system_call *call) {
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &r) != 0 || r.cs != CODE_SEGMENT_64 ||
        !is_in_system_call(&r))
        return false;
    *call = (struct system_call){
        (long)r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}, (int64_t)r.rax, r.rip};
    return true;
}

bool system_call_return(pid_t tid, const struct system_call *call) {
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &r) != 0)
        return false;
    unsigned long long *arguments[] = {&r.rdi, &r.rsi, &r.rdx, &r.r10, &r.r8, &r.r9};
    for (size_t i = 0; i < ARRAY_COUNT(arguments); i++)
        *arguments[i] = call->arguments[i];
    r.orig_rax = call->number;
    r.rax = call->result;
    r.rip = call->return_address;
    return ptrace(PTRACE_SETREGS, tid, NULL, &r) == 0;
}

bool system_call_repeat(pid_t tid, const struct system_call *call) {
    struct system_call before = *call;
    before.number = -1;
    before.result = call->number;
    before.return_address -= SYSCALL_LENGTH;
    return system_call_return(tid, &before);
}
