// Makes the system call that the first argument names, over and over while it is being recorded.
// Exits with 1 if the call is ever interrupted or cut short.
#include "recorded.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum { SIZE = 1 << 20, SIP = 8192 };

static unsigned char bytes[SIZE], pattern[SIZE];
static int ends[2];

static void expect(long result, long wanted) {
    if (result != wanted)
        err(1, "got %ld instead of %ld", result, wanted);
}

static void wait_for_events(void) {
    static int poller;
    poller = poller ? poller : epoll_create1(0);
    expect(epoll_pwait2(poller, &(struct epoll_event){0}, 1, &(struct timespec){0, 2000}, NULL), 0);
}

static void wait_for_signal(void) {
    sigset_t none;
    sigemptyset(&none);
    sigtimedwait(&none, NULL, &(struct timespec){0, 2000});
    expect(errno, EAGAIN);
}

static void read_zeros(void) {
    static int zeros;
    zeros = zeros ? zeros : open("/dev/zero", O_RDONLY);
    bytes[SIZE - 1] = 1;
    expect(read(zeros, bytes, SIZE), SIZE);
    expect(bytes[SIZE - 1], 0);
}

static void read_random(void) {
    expect(getrandom(bytes, SIZE, 0), SIZE);
}

static void write_whole(void) {
    expect(write(ends[1], pattern, SIZE), SIZE);
}

static struct iovec parts[] = {{pattern, 70000}, {NULL, 0}, {pattern + 70000, SIZE - 70000}};

static void write_parts(void) {
    expect(writev(ends[1], parts, 3), SIZE);
}

static void send_parts(void) {
    expect(sendmsg(ends[1], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0), SIZE);
}

static void read_in_sips(void) {
    for (long done = 0, count; (count = read(ends[0], bytes, SIP - done % SIP)); done += count)
        expect(memcmp(bytes, pattern + done % SIZE, count), 0);
}

static void receive_whole(void) {
    for (long count; (count = recv(ends[0], bytes, SIZE, MSG_WAITALL));) {
        expect(count, SIZE);
        expect(memcmp(bytes, pattern, SIZE), 0);
    }
}

static const struct {
    const char *name;
    void (*call)(void), (*peer)(void);
} calls[] = {
    {"epoll", wait_for_events, NULL},
    {"sigtimedwait", wait_for_signal, NULL},
    {"zero", read_zeros, NULL},
    {"getrandom", read_random, NULL},
    {"write", write_whole, read_in_sips},
    {"writev", write_parts, read_in_sips},
    {"sendmsg", send_parts, receive_whole},
};

int main(int argc, char **argv) {
    alarm(100);
    size_t i = 0;
    while (strcmp(calls[i].name, argv[argc - 1]) != 0)
        i++;
    for (long at = 0; at < SIZE; at++)
        pattern[at] = at % 251;
    expect(calls[i].peer == receive_whole ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends),
           0);
    if (calls[i].peer && fork() == 0) {
        close(ends[1]);
        calls[i].peer();
        return 0;
    }
    close(ends[0]);
    FOR_BURSTS(40) {
        calls[i].call();
        for (volatile int spin = 0; spin < 10000; spin++)
            continue;
    }
    close(ends[1]);
    int status = 0;
    wait(&status);
    return status != 0;
}
