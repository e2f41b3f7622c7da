#include "record/transfer.h"

#include "record/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/major.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

// Linux moves no more than this in one call.
enum { MOST_BYTES = 0x7ffff000 };

enum { MINOR_ZERO = 5, MINOR_RANDOM = 8, MINOR_URANDOM = 9 };

// The kinds of file on which a blocking call moves every byte.
enum file_kind { FILE_OTHER, FILE_PIPE_OR_TERMINAL, FILE_STREAM_SOCKET, FILE_ENDLESS };

static bool blocks(pid_t tid, int fd) {
    SCOPED(buffer_deinit) struct buffer info = {0};
    return proc_read(&info, "/proc/%d/fdinfo/%d", tid, fd) && buffer_string(&info) &&
           !(strtoul(proc_field(&info, "flags:").data, NULL, 8) & O_NONBLOCK);
}

static enum file_kind device_kind(unsigned major, unsigned minor) {
    if (major == MEM_MAJOR &&
        (minor == MINOR_ZERO || minor == MINOR_RANDOM || minor == MINOR_URANDOM))
        return FILE_ENDLESS;
    bool is_terminal =
        major == TTY_MAJOR || major == TTYAUX_MAJOR || major == UNIX98_PTY_SLAVE_MAJOR;
    return is_terminal ? FILE_PIPE_OR_TERMINAL : FILE_OTHER;
}

static enum file_kind file_kind(pid_t tid, int fd) {
    char path[64], protocol[32] = "";
    snprintf(path, sizeof(path), "/proc/%d/fd/%d", tid, fd);
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode) || !blocks(tid, fd))
        return FILE_OTHER;
    if (S_ISFIFO(status.st_mode))
        return FILE_PIPE_OR_TERMINAL;
    if (S_ISCHR(status.st_mode))
        return device_kind(major(status.st_rdev), minor(status.st_rdev));
    getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1);
    bool is_stream = strstr(protocol, "TCP") || strcmp(protocol, "UNIX-STREAM") == 0;
    return is_stream ? FILE_STREAM_SOCKET : FILE_OTHER;
}

static bool read_remote(pid_t tid, uint64_t address, void *bytes, size_t size) {
    struct iovec local = {bytes, size}, remote = {(void *)address, size};
    return process_vm_readv(tid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

static void add_span(struct transfer *transfer, uint64_t address, uint64_t size) {
    VECTOR_PUSH(&transfer->spans, (struct iovec){(void *)address, size});
}

static void add_spans(struct transfer *transfer, pid_t tid, uint64_t address, uint64_t count) {
    if (!count || count > IOV_MAX)
        return;
    VECTOR_RESERVE(&transfer->spans, count);
    if (read_remote(tid, address, transfer->spans.items, count * sizeof(struct iovec)))
        transfer->spans.count = count;
}

// The program's own list of spans cannot be changed, so the rest goes one span at a time.
static void describe(struct transfer *transfer, pid_t tid) {
    const uint64_t *given = transfer->first.arguments;
    struct system_call *next = &transfer->next;
    struct msghdr message;
    switch (transfer->first.number) {
    case SYS_getrandom:
        add_span(transfer, given[0], given[1]);
        break;
    case SYS_read:
    case SYS_write:
    case SYS_recvfrom:
    case SYS_sendto:
        add_span(transfer, given[1], given[2]);
        break;
    case SYS_readv:
    case SYS_writev:
        next->number = next->number == SYS_readv ? SYS_read : SYS_write;
        add_spans(transfer, tid, given[1], given[2]);
        break;
    case SYS_recvmsg:
    case SYS_sendmsg:
        next->number = next->number == SYS_recvmsg ? SYS_recvfrom : SYS_sendto;
        next->arguments[3] = given[2];
        if (read_remote(tid, given[1], &message, sizeof(message)) &&
            (next->number == SYS_sendto || !message.msg_control))
            add_spans(transfer, tid, (uint64_t)message.msg_iov, message.msg_iovlen);
        break;
    }
    next->arguments[4] = next->arguments[5] = 0; // the peer's address
}

static bool moves_every_byte(const struct system_call *call, pid_t tid) {
    if (call->number == SYS_getrandom)
        return true;
    enum file_kind kind = file_kind(tid, (int)call->arguments[0]);
    uint64_t flags = call->arguments[3];
    switch (call->number) {
    case SYS_read:
        return kind == FILE_ENDLESS;
    case SYS_write:
        return kind != FILE_OTHER;
    case SYS_recvfrom:
        return kind == FILE_STREAM_SOCKET && (flags & ~(uint64_t)MSG_NOSIGNAL) == MSG_WAITALL;
    default:
        return kind == FILE_STREAM_SOCKET && !(flags & ~(uint64_t)(MSG_NOSIGNAL | MSG_MORE));
    }
}

static bool aim_at_rest(struct transfer *transfer) {
    uint64_t done = transfer->first.result, skip = done;
    uint64_t *place = &transfer->next.arguments[transfer->next.number == SYS_getrandom ? 0 : 1];
    VECTOR_FOR_EACH (span, &transfer->spans) {
        if (skip < span->iov_len) {
            place[0] = (uint64_t)span->iov_base + skip;
            place[1] = min_u64(span->iov_len - skip, MOST_BYTES - done);
            return place[1];
        }
        skip -= span->iov_len;
    }
    return false;
}

bool transfer_begin(struct transfer *transfer, pid_t tid, const struct system_call *call) {
    if (call->result <= 0)
        return false;
    *transfer = (struct transfer){.first = *call, .next = *call};
    describe(transfer, tid);
    if (aim_at_rest(transfer) && moves_every_byte(&transfer->next, tid))
        return true;
    transfer_deinit(transfer);
    return false;
}

bool transfer_advance(struct transfer *transfer, int64_t result) {
    if (result <= 0)
        return result == -EINTR || system_call_will_restart(result);
    transfer->first.result += result;
    return aim_at_rest(transfer);
}

void transfer_deinit(struct transfer *transfer) {
    vector_deinit(&transfer->spans);
}
