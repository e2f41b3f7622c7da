#include "record/pause/timer.h"

#include "record/clock.h"
#include "support/io/file.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// One page describes the ring, and the rest hold its records.
enum { PAGE_BYTES = 4096, RING_BYTES = 2 * PAGE_BYTES, MOST_RECORD_BYTES = 512 };

// From a tick to the switch that it causes takes about 10 µs in a virtual machine. A later switch
// has some other cause, and the thread has run in between.
enum { LONGEST_PREEMPTION = 40 * MICROSECOND };

struct timer {
    int fd;
    struct perf_event_mmap_page *ring;
    uint64_t count_at_start;
    bool is_asleep;
};

int timer_open(pid_t tid, struct timer **out) {
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(event),
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = SECOND,
        .sample_type =
            PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER,
        .sample_regs_user = host_machine.sampled_registers,
        .wakeup_events = 1,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .comm = 1,
        .context_switch = 1,
        .sample_id_all = 1,
    };
    SCOPED(closep) int fd =
        (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno;
    void *ring = mmap(NULL, PAGE_BYTES + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ring == MAP_FAILED)
        return ENOMEM;
    *out = xmalloc(sizeof(**out));
    **out = (struct timer){.fd = fd, .ring = ring};
    fd = -1;
    return 0;
}

void timer_close(struct timer *timer) {
    if (!timer)
        return;
    munmap(timer->ring, PAGE_BYTES + RING_BYTES);
    close(timer->fd);
    free(timer);
}

static uint64_t ring_head(const struct timer *timer) {
    return __atomic_load_n(&timer->ring->data_head, __ATOMIC_ACQUIRE);
}

static uint64_t read_count(const struct timer *timer) {
    uint64_t count;
    return read(timer->fd, &count, sizeof(count)) == sizeof(count) ? count : timer->count_at_start;
}

void timer_start(struct timer *timer, uint64_t period) {
    timer->count_at_start = read_count(timer);
    timer->is_asleep = false;
    __atomic_store_n(&timer->ring->data_tail, ring_head(timer), __ATOMIC_RELEASE);
    ioctl(timer->fd, PERF_EVENT_IOC_PERIOD, &period);
    ioctl(timer->fd, PERF_EVENT_IOC_ENABLE, 0);
}

void timer_stop(struct timer *timer) {
    ioctl(timer->fd, PERF_EVENT_IOC_DISABLE, 0);
}

bool timer_has_news(const struct timer *timer) {
    return ring_head(timer) != timer->ring->data_tail;
}

// A record can wrap around the end of the ring.
static void copy_out(const struct timer *timer, uint64_t position, void *bytes, size_t size) {
    const char *records = (const char *)timer->ring + PAGE_BYTES;
    size_t offset = position % RING_BYTES, first = min_u64(size, RING_BYTES - offset);
    memcpy(bytes, records + offset, first);
    memcpy((char *)bytes + first, records, size - first);
}

// Returns its time.
static uint64_t read_tick(const struct timer *timer, struct cursor body, struct timer_news *news) {
    uint64_t time = cursor_u64(&body);
    news->user_ticks++;
    news->processor = (int)(uint32_t)cursor_u64(&body);
    news->elapsed = cursor_u64(&body) - timer->count_at_start;
    news->is_foreign = cursor_u64(&body) != PERF_SAMPLE_REGS_ABI_64;
    for (uint64_t mask = host_machine.sampled_registers; mask; mask &= mask - 1)
        news->registers[__builtin_ctzll(mask)] = cursor_u64(&body);
    return time;
}

static void read_records(struct timer *timer, struct timer_news *news) {
    uint64_t tail = timer->ring->data_tail, tick_time = 0;
    for (uint64_t head = ring_head(timer); tail < head;) {
        struct perf_event_header header;
        char bytes[MOST_RECORD_BYTES];
        copy_out(timer, tail, &header, sizeof(header));
        size_t size = min_u64(header.size - sizeof(header), sizeof(bytes));
        copy_out(timer, tail + sizeof(header), bytes, size);
        tail += header.size;
        struct cursor body = cursor_over(bytes, size);
        bool is_switch = header.type == PERF_RECORD_SWITCH;
        bool was_forced = is_switch && header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
        news->is_preempted =
            was_forced && tick_time && cursor_u64(&body) - tick_time <= LONGEST_PREEMPTION;
        tick_time = header.type == PERF_RECORD_SAMPLE ? read_tick(timer, body, news) : 0;
        if (is_switch)
            timer->is_asleep = header.misc & PERF_RECORD_MISC_SWITCH_OUT && !was_forced;
        news->has_ended |=
            header.type == PERF_RECORD_COMM && header.misc & PERF_RECORD_MISC_COMM_EXEC;
    }
    __atomic_store_n(&timer->ring->data_tail, tail, __ATOMIC_RELEASE);
}

void timer_wait(struct timer *timer, uint64_t timeout, struct timer_news *news) {
    struct pollfd event = {.fd = timer->fd, .events = POLLIN};
    struct timespec span = clock_span(timeout);
    ppoll(&event, 1, &span, NULL);
    *news = (struct timer_news){.has_ended = event.revents & POLLHUP};
    read_records(timer, news);
    news->is_asleep = timer->is_asleep;
    if (!news->is_preempted)
        news->elapsed = read_count(timer) - timer->count_at_start;
}
