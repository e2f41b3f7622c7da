// Time, in nanoseconds.
#pragma once

#include <stdint.h>
#include <time.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000 };

static inline uint64_t clock_read(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * SECOND + time.tv_nsec;
}

static inline uint64_t clock_now(void) {
    return clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec clock_span(uint64_t span) {
    return (struct timespec){(time_t)(span / SECOND), (long)(span % SECOND)};
}

static inline struct timespec clock_until(uint64_t deadline) {
    uint64_t now = clock_now();
    return clock_span(deadline > now ? deadline - now : 0);
}
