// Checks the emulator against a real program: BURSTS times, lets it make STRIDE system calls and
// then follows it for up to BRANCHES branches. Along the way it checks that the registers of a perf
// sample lead to the same branches as all of them do.
//
// usage: step-program BURSTS BRANCHES STRIDE COMMAND...
#include "tools/lockstep.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <unistd.h>

static pid_t start(char **command) {
    pid_t pid = fork();
    if (pid == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        execvp(command[0], command);
        err(1, "%s", command[0]);
    }
    waitpid(pid, NULL, 0);
    ptrace(PTRACE_SETOPTIONS, pid, NULL, (long)(PTRACE_O_EXITKILL | PTRACE_O_TRACEEXEC));
    return pid;
}

static uint64_t hash_branches(struct lockstep *pair) {
    enum { BRANCHES = 40 };
    uint64_t hash = 0;
    for (size_t i = 0; i < BRANCHES; i++) {
        enum stop stop = lockstep_predict(pair);
        if (stop == STOP_UNKNOWN_REGISTER) {
            expect(pair, emulator_complete(pair->emulator), "completion", i);
            stop = lockstep_predict(pair);
        }
        if (stop)
            break;
        hash = hash_combine(hash, pair->path.branches.items[0].to);
    }
    return hash;
}

static void check_sampled_start(struct lockstep *pair) {
    lockstep_begin(pair);
    uint64_t expected = hash_branches(pair);
    const struct cpu *real = &pair->real;
    const uint64_t *gpr = real->gpr;
    uint64_t registers[SAMPLE_REGISTER_COUNT] = {
        gpr[RAX], gpr[RBX],
        gpr[RCX], gpr[RDX],
        gpr[RSI], gpr[RDI],
        gpr[RBP], gpr[RSP],
        real->ip, real->flags | real->overflow * FLAG_OVERFLOW | real->direction * FLAG_DIRECTION};
    memcpy(&registers[PERF_REG_X86_R8], &gpr[RDI + 1], 8 * sizeof(*gpr));
    memory_reset(pair->memory);
    emulator_load_sampled(pair->emulator, pair->memory, registers, 0);
    expect(pair, hash_branches(pair) == expected, "path from a sample", 0);
}

// Returns the number of branches that agreed.
static uint64_t check_burst(struct lockstep *pair, uint64_t most_branches, uint64_t *stops) {
    for (uint64_t count = 0; count < most_branches; count++) {
        if (count % 50 == 0) {
            check_sampled_start(pair);
            lockstep_begin(pair);
        }
        enum stop stop = lockstep_predict(pair);
        if (stop) {
            stops[stop]++;
            return count;
        }
        expect(pair, !lockstep_confirm(pair), "fault", 0);
    }
    return most_branches;
}

static bool skip_system_calls(struct lockstep *pair, uint64_t count) {
    while (count) {
        int signal = lockstep_resume(pair, PTRACE_SYSCALL);
        if (!signal)
            return false;
        count -= signal == SIGTRAP && (int64_t)pair->real.gpr[RAX] != -ENOSYS; // as at entry
    }
    return true;
}

int main(int argc, char **argv) {
    if (argc < 5)
        errx(2, "usage: step-program BURSTS BRANCHES STRIDE COMMAND...");
    uint64_t bursts = strtoull(argv[1], NULL, 10), length = strtoull(argv[2], NULL, 10);
    uint64_t stride = strtoull(argv[3], NULL, 10), branches = 0, stops[STOP_COUNT] = {0};
    static struct lockstep pair;
    lockstep_init(&pair, start(argv + 4));
    for (; bursts && skip_system_calls(&pair, stride); bursts--)
        branches += check_burst(&pair, length, stops);
    printf("%" PRIu64 " branches and %" PRIu64 " instructions agree; %" PRIu64 " unsupported\n",
           branches, pair.instructions, stops[STOP_UNSUPPORTED]);
    lockstep_deinit(&pair);
    return 0;
}
