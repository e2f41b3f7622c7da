// Two threads count on neighbouring variables, and both read a third.
#include <pthread.h>
#include <stdio.h>

volatile long step = 1, limit, hits, misses;

static void *count_hits(void *unused) {
    while (hits < limit)
        hits += step;
    return unused;
}

static void *count_misses(void *unused) {
    while (misses < limit)
        misses += step;
    return unused;
}

int main(void) {
    pthread_t thread;
    limit = 100000000;
    pthread_create(&thread, NULL, count_hits, NULL);
    count_misses(NULL);
    pthread_join(thread, NULL);
    printf("%ld %ld\n", hits, misses);
}
