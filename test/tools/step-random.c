// Checks the emulator against the processor, on random instructions with random registers.
//
// usage: step-random SEED TRIES_FOR_EACH_MNEMONIC
#include "tools/lockstep.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/user.h>
#include <unistd.h>

enum { CANDIDATES_FOR_EACH_TRY = 100000, MOST_TRIES_RATIO = 3 };
enum { CODE_BYTES = 4096, DATA_BYTES = 16 << 10 };

// Low enough for 32-bit addresses, and clear of the sanitizers' shadow memory.
static uint8_t *const code = (uint8_t *)0x10000000, *const data = (uint8_t *)0x10001000;

static uint64_t seed;

static uint64_t random_word(void) {
    return hash_u64(seed += 0x9e3779b97f4a7c15U);
}

static uint64_t random_below(uint64_t limit) {
    return random_word() % limit;
}

static void random_bytes(uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i += sizeof(uint64_t))
        memcpy(bytes + i, &(uint64_t){random_word()}, sizeof(uint64_t));
}

static uint64_t random_register(void) {
    static const uint64_t edges[] = {0, 1, 0x7f, 0x80, INT32_MAX, 1U << 31, INT64_MIN, UINT64_MAX};
    switch (random_below(8)) {
    case 0:
        return edges[random_below(ARRAY_COUNT(edges))];
    case 1:
        return random_below(70);
    case 2:
        return random_word();
    default:
        return ((uintptr_t)data + DATA_BYTES / 4 + random_below(DATA_BYTES / 2)) &
               (random_below(3) ? ~(uint64_t)63 : UINT64_MAX);
    }
}

// Random bytes, behind prefixes and escapes that make every encoding likely.
static void random_instruction(uint8_t bytes[16]) {
    static const uint8_t prefixes[] = {0x66, 0x66, 0xf2, 0xf3, 0xf0, 0x67, 0x3e, 0x64};
    random_bytes(bytes, 16);
    size_t at = 0, kind = random_below(8);
    if (kind == 0 || kind == 1) {
        bytes[0] = 0x62; // EVEX
        bytes[1] = (bytes[1] & 0xf0) | (1 + random_below(3));
        bytes[2] |= random_below(2) ? 0x7c : 0x04;
        bytes[3] |= 0x08;
    } else if (kind == 2) {
        bytes[0] = 0xc4; // VEX
        bytes[1] = (bytes[1] & 0xe0) | (1 + random_below(3));
        bytes[2] |= random_below(2) ? 0x78 : 0;
    } else {
        while (at < 3 && random_below(2))
            bytes[at++] = prefixes[random_below(ARRAY_COUNT(prefixes))];
        if (random_below(2))
            bytes[at++] = 0x40 | random_below(16); // REX
        if (kind >= 5)
            bytes[at++] = 0x0f;
        if (kind == 7)
            bytes[at] = random_below(2) ? 0x38 : 0x3a;
    }
}

// The vector registers are filled in by this process's own kind of XSAVE area.
static void randomize_vectors(pid_t pid, uint8_t *area, size_t size) {
    enum { TAGS = 4, FIRST_ST = 32, LEGACY_END = 416, HEADER = 512, EXTENDED = 576 };
    enum { AVX512_END = 2432, USED_PARTS = 0xe7 };
    area[TAGS] = random_below(2) ? 0x7f : 0x0f;
    random_bytes(area + FIRST_ST, LEGACY_END - FIRST_ST);
    if (size > HEADER) {
        random_bytes(area + EXTENDED, min_u64(size, AVX512_END) - EXTENDED);
        area[HEADER] |= cpu_vector_bytes() == 64 ? USED_PARTS : 7;
    }
    struct iovec place = {area, size};
    if (ptrace(PTRACE_SETREGSET, pid, (long)(size > HEADER ? NT_X86_XSTATE : NT_PRFPREG), &place))
        err(1, "cannot set vector registers");
}

static void randomize_thread(pid_t pid) {
    static struct user_regs_struct r;
    static uint8_t area[16 << 10];
    static struct iovec place = {area, sizeof(area)};
    if (!r.cs) {
        ptrace(PTRACE_GETREGS, pid, NULL, &r);
        ptrace(PTRACE_GETREGSET, pid, (long)(cpu_vector_bytes() > 16 ? NT_X86_XSTATE : NT_PRFPREG),
               &place);
    }
    unsigned long long *gprs[] = {&r.rax, &r.rcx, &r.rdx, &r.rbx, &r.rsp, &r.rbp, &r.rsi, &r.rdi,
                                  &r.r8,  &r.r9,  &r.r10, &r.r11, &r.r12, &r.r13, &r.r14, &r.r15};
    for (size_t i = 0; i < ARRAY_COUNT(gprs); i++)
        *gprs[i] = random_register();
    r.eflags = 0x202 | (random_word() & 0xcd5);
    r.rip = (uintptr_t)code;
    r.orig_rax = -1;
    r.fs_base = 128;
    ptrace(PTRACE_SETREGS, pid, NULL, &r);
    randomize_vectors(pid, area, place.iov_len);
    random_bytes(data, DATA_BYTES);
}

// The processor refuses these, and a program that ran them would crash.
static bool may_fault(const struct lockstep *pair, const struct real_instruction *instruction) {
    VECTOR_FOR_EACH (access, &pair->path.accesses)
        if (access->size >= 16 && access->address % access->size)
            return true;
    return instruction->info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
}

static bool stays_in_data(const struct lockstep *pair) {
    VECTOR_FOR_EACH (access, &pair->path.accesses)
        if (access->address - (uintptr_t)data >= DATA_BYTES)
            return false;
    return true;
}

// True if the instruction was emulated, and so compared.
static bool try_instruction(struct lockstep *pair, const uint8_t *bytes,
                            const struct real_instruction *instruction) {
    static const uint8_t jump_ahead[] = {0xeb, 0x10};
    memcpy(mempcpy(code, bytes, instruction->info.length), jump_ahead, sizeof(jump_ahead));
    randomize_thread(pair->pid);
    lockstep_begin(pair);
    if (lockstep_predict(pair) || !stays_in_data(pair))
        return false;
    int signal = lockstep_confirm(pair);
    expect(pair, !signal || may_fault(pair, instruction), "fault with signal", signal);
    return !signal;
}

static pid_t start_child(void) {
    if (mmap(code, CODE_BYTES + DATA_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
             MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != code)
        err(1, "cannot map memory");
    pid_t pid = fork();
    if (pid == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        raise(SIGSTOP);
        _exit(1);
    }
    waitpid(pid, NULL, 0);
    ptrace(PTRACE_SETOPTIONS, pid, NULL, (long)PTRACE_O_EXITKILL);
    return pid;
}

// Compilers emit these in many forms, and the emulator has its own code for them.
static uint64_t tries_wanted(ZydisMnemonic mnemonic, uint64_t usual) {
    if (mnemonic == ZYDIS_MNEMONIC_FNSTENV)
        return 0; // it stores the address of the emulator's copy of an instruction
    bool is_common = mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVZX ||
                     mnemonic == ZYDIS_MNEMONIC_LEA || mnemonic == ZYDIS_MNEMONIC_PUSH ||
                     mnemonic == ZYDIS_MNEMONIC_POP || mnemonic == ZYDIS_MNEMONIC_CMP ||
                     mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_CALL;
    return is_common ? 20 * usual : usual;
}

int main(int argc, char **argv) {
    if (argc != 3)
        errx(2, "usage: step-random SEED TRIES_FOR_EACH_MNEMONIC");
    seed = hash_u64(strtoull(argv[1], NULL, 10));
    uint64_t tries = strtoull(argv[2], NULL, 10), agreed = 0, mnemonics = 0;
    static uint64_t tried[ZYDIS_MNEMONIC_MAX_VALUE + 1], compared[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    static struct lockstep pair;
    lockstep_init(&pair, start_child());
    for (uint64_t i = 0; i < tries * CANDIDATES_FOR_EACH_TRY; i++) {
        uint8_t bytes[16];
        struct real_instruction instruction;
        random_instruction(bytes);
        if (!decode(bytes, sizeof(bytes), &instruction))
            continue;
        ZydisMnemonic mnemonic = instruction.info.mnemonic;
        uint64_t wanted = tries_wanted(mnemonic, tries);
        if (compared[mnemonic] >= wanted || tried[mnemonic]++ >= MOST_TRIES_RATIO * wanted ||
            !try_instruction(&pair, bytes, &instruction))
            continue;
        agreed++;
        mnemonics += !compared[mnemonic]++;
    }
    printf("%" PRIu64 " instructions of %" PRIu64 " mnemonics agree\n", agreed, mnemonics);
    lockstep_deinit(&pair);
    return 0;
}
