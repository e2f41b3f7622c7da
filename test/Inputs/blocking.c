// Makes the kind of blocking call that its argument names, over and over, with work in between.
// Prints each distinct outcome once, so the output does not depend on how long it ran.
#include "phases.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/aio_abi.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum { SIZE = 1 << 20, SIP = 8192, BATCH = 8, PAGE = 4096 };

static unsigned char bytes[SIZE], pattern[SIZE];
static const struct timespec moment = {0, 20000};
static int ends[2];

static void note(const char *what, long result) {
    static char seen[4096];
    char line[80];
    int size = snprintf(line, sizeof(line), "%s: %ld\n", what, result == -1 ? -errno : result);
    if (!strstr(seen, line) && strlen(seen) + size < sizeof(seen)) {
        strcat(seen, line);
        write(STDOUT_FILENO, line, size);
    }
}

// The second loop cannot be followed without the vector registers.
APART void work(void) {
    for (volatile int i = 0; i < 20000; i++)
        continue;
    static volatile double start = 1;
    for (double x = start, factor = 1 + start / 1000; x < 1e4; x *= factor)
        __asm__ volatile("");
}

static void start_peer(void (*peer)(void)) {
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        peer();
        _exit(0);
    }
    close(ends[1]);
}

static void read_in_sips(void) {
    for (long done = 0, count; (count = read(ends[1], bytes, SIP - done % SIP)) > 0; done += count)
        if (memcmp(bytes, pattern + done % SIZE, count) != 0)
            note("wrong bytes", 0);
}

static void write_in_sips(void) {
    for (long done = 0; write(ends[1], pattern + done % SIZE, SIP) == SIP;)
        done += SIP;
}

static void write_slowly(void) {
    while (write(ends[1], "x", 1) == 1)
        nanosleep(&moment, NULL);
}

static void use_pipe(void) {
    int made[2];
    pipe(made);
    ends[0] = made[1];
    ends[1] = made[0];
    start_peer(read_in_sips);
    struct iovec parts[] = {{pattern, 70000}, {pattern + 70000, SIZE - 70000}};
    DURING_PHASE (0) {
        note("write", write(ends[0], pattern, SIZE));
        note("writev", writev(ends[0], parts, 2));
        work();
    }
}

static void use_stream(void) {
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    start_peer(write_in_sips);
    DURING_PHASE (0) {
        note("recv", recv(ends[0], bytes, SIZE, MSG_WAITALL));
        note("differs", memcmp(bytes, pattern, SIZE) != 0);
        work();
    }
}

static void use_sendfile(void) {
    int file = memfd_create("file", 0);
    write(file, pattern, SIZE);
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    start_peer(read_in_sips);
    DURING_PHASE (0) {
        note("sendfile", sendfile(ends[0], file, &(off_t){0}, SIZE));
        work();
    }
}

static void send_and_reset(void) {
    write(ends[1], pattern, 1000);
    nanosleep(&moment, NULL);
    setsockopt(ends[1], SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
}

static void use_reset(void) {
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    bind(listener, (struct sockaddr *)&at, sizeof(at));
    listen(listener, 1);
    getsockname(listener, (struct sockaddr *)&at, &(socklen_t){sizeof(at)});
    DURING_PHASE (0) {
        ends[0] = socket(AF_INET, SOCK_STREAM, 0);
        connect(ends[0], (struct sockaddr *)&at, sizeof(at));
        ends[1] = accept(listener, NULL, NULL);
        start_peer(send_and_reset);
        long count;
        while ((count = recv(ends[0], bytes, SIZE, MSG_WAITALL)) > 0)
            continue;
        note("last recv", count);
        close(ends[0]);
        wait(NULL);
        work();
    }
}

static void use_datagrams(void) {
    socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends);
    start_peer(write_slowly);
    struct mmsghdr batch[BATCH] = {0};
    DURING_PHASE (0) {
        note("recvmmsg", recvmmsg(ends[0], batch, BATCH, 0, NULL));
        work();
    }
}

static void use_terminal(void) {
    struct termios modes = {0};
    cfmakeraw(&modes);
    modes.c_cc[VMIN] = BATCH;
    openpty(&ends[1], &ends[0], NULL, &modes, NULL);
    start_peer(write_slowly);
    DURING_PHASE (0) {
        note("read", read(ends[0], bytes, BATCH));
        work();
    }
}

static void use_devices(void) {
    int zeros = open("/dev/zero", O_RDONLY);
    DURING_PHASE (0) {
        note("read", read(zeros, bytes, SIZE));
        note("getrandom", getrandom(bytes, SIZE / 16, 0));
        work();
    }
}

// A child that ends sends a signal, which is ignored unless the thread is being traced.
static void use_timeouts(void) {
    int poller = epoll_create1(0), word = 0;
    sigset_t none;
    sigemptyset(&none);
    DURING_PHASE (0) {
        if (fork() == 0)
            _exit(3);
        note("epoll", epoll_pwait2(poller, &(struct epoll_event){0}, 1, &moment, NULL));
        note("futex", syscall(SYS_futex, &word, FUTEX_WAIT, 0, &moment));
        note("sigtimedwait", sigtimedwait(&none, NULL, &moment));
        note("nanosleep", nanosleep(&moment, NULL));
        int status;
        wait(&status);
        note("child", status);
        work();
    }
}

static void use_asynchronous_io(void) {
    aio_context_t context = 0;
    syscall(SYS_io_setup, 2, &context);
    struct iocb polls[2] = {0}, *list[] = {&polls[0], &polls[1]};
    for (int i = 0; i < 2; i++)
        polls[i] = (struct iocb){.aio_lio_opcode = IOCB_CMD_POLL,
                                 .aio_fildes = timerfd_create(CLOCK_MONOTONIC, 0),
                                 .aio_buf = POLLIN};
    DURING_PHASE (0) {
        for (int i = 0; i < 2; i++)
            timerfd_settime(polls[i].aio_fildes, 0,
                            &(struct itimerspec){.it_value.tv_nsec = 1 + i * 100000}, NULL);
        syscall(SYS_io_submit, context, 2, list);
        note("events", syscall(SYS_io_getevents, context, 2, 2, (struct io_event[2]){0}, NULL));
        work();
    }
}

static void use_blocked_signals(void) {
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGALRM);
    sigprocmask(SIG_BLOCK, &all, NULL);
    DURING_PHASE (0) {
        work();
        note("signal", sigtimedwait(&all, NULL, &moment));
    }
}

#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)

static void use_sandbox(void) {
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), ALLOW(SYS_clock_nanosleep),
                                  ALLOW(SYS_write), ALLOW(SYS_exit_group),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    note("filter", prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){8, rules}));
    DURING_PHASE (0) {
        note("nanosleep", nanosleep(&moment, NULL));
        work();
    }
}

static void *supply_pages(void *faults) {
    for (struct uffd_msg fault; read(*(int *)faults, &fault, sizeof(fault)) > 0;) {
        work();
        ioctl(*(int *)faults, UFFDIO_COPY,
              &(struct uffdio_copy){fault.arg.pagefault.address & -PAGE, (long)pattern, PAGE});
    }
    return NULL;
}

static void use_lazy_pages(void) {
    static int faults;
    faults = syscall(SYS_userfaultfd, 0);
    volatile unsigned char *page =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ioctl(faults, UFFDIO_API, &(struct uffdio_api){UFFD_API});
    ioctl(faults, UFFDIO_REGISTER,
          &(struct uffdio_register){{(long)page, PAGE}, UFFDIO_REGISTER_MODE_MISSING});
    pthread_create(&(pthread_t){0}, NULL, supply_pages, &faults);
    DURING_PHASE (0) {
        work();
        note("byte", page[7]);
        madvise((void *)page, PAGE, MADV_DONTNEED);
    }
}

// The child only reads, so all its pages stay shared with the parent.
static void use_shared_pages(void) {
    enum { HEAP = 32 << 20 };
    volatile char *heap = memset(malloc(HEAP), 1, HEAP);
    if (fork() != 0) {
        wait(NULL);
        return;
    }
    DURING_PHASE (0)
        for (long at = 0; at < HEAP; at += PAGE)
            (void)heap[at];
    read(open("/proc/self/smaps_rollup", O_RDONLY), bytes, SIP);
    note("private megabytes", atol(strstr((char *)bytes, "Private_Dirty:") + 14) / 1024);
}

static const struct {
    const char *name;
    void (*use)(void);
} kinds[] = {
    {"pipe", use_pipe},
    {"stream", use_stream},
    {"sendfile", use_sendfile},
    {"reset", use_reset},
    {"datagrams", use_datagrams},
    {"terminal", use_terminal},
    {"devices", use_devices},
    {"timeouts", use_timeouts},
    {"asynchronous-io", use_asynchronous_io},
    {"blocked-signals", use_blocked_signals},
    {"sandbox", use_sandbox},
    {"lazy-pages", use_lazy_pages},
    {"shared-pages", use_shared_pages},
};

int main(int argc, char **argv) {
    for (long at = 0; at < SIZE; at++)
        pattern[at] = at % 251;
    for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
        if (argc < 2)
            puts(kinds[i].name);
        else if (strcmp(kinds[i].name, argv[1]) == 0)
            kinds[i].use();
    fflush(stdout);
    _exit(0);
}
