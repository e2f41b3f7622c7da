// Checks the emulator against a real program: BURSTS times, lets it make STRIDE system calls and
// then follows it for up to BRANCHES branches.
//
// usage: step-program BURSTS BRANCHES STRIDE COMMAND...
#include "tools/lockstep.h"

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

// Returns the number of branches that agreed.
static uint64_t check_burst(struct lockstep *pair, uint64_t most_branches, uint64_t *stops) {
    lockstep_begin(pair);
    for (uint64_t count = 0; count < most_branches; count++) {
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
