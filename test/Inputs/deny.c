// Runs a command under a seccomp filter that fails one system call, as in some containers or on an
// older kernel.
//
// usage: deny ptrace|perf_event_open|map-query COMMAND...
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
    const char *name;
    unsigned call, error, least_request, most_request;
} denials[] = {
    {"ptrace", SYS_ptrace, EPERM, 0, ~0U},
    {"perf_event_open", SYS_perf_event_open, EPERM, 0, ~0U},
    {"map-query", SYS_ioctl, ENOTTY, 0xc0686611, 0xc0686611},
};

int main(int argc, char **argv) {
    size_t i = 0;
    while (strcmp(denials[i].name, argv[1]) != 0)
        i++;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, denials[i].call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JGE, denials[i].least_request, 0, 2),
        BPF_JUMP(BPF_JMP | BPF_JGT, denials[i].most_request, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | denials[i].error),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){7, rules});
    return argc > 2 ? execvp(argv[2], argv + 2) : 2;
}
