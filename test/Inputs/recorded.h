// Lets a program work until its recording has grown enough, however busy the machine is.
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static long recorded_bytes(void) {
    struct stat status;
    return stat("perf.data", &status) == 0 ? status.st_size : 0;
}

// Counts the times that the file grows, which is once for each burst.
struct growth {
    long size, times;
};

static bool has_grown(struct growth *growth, long times) {
    long size = recorded_bytes();
    growth->times += size != growth->size;
    growth->size = size;
    return growth->times > times;
}

#define FOR_BURSTS(times) for (struct growth growth = {0}; !has_grown(&growth, times);)
