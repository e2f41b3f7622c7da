// A producer and a consumer that slow each other down, though they share no variable: their two
// counters lie on one cache line. Build with -DALIGNED to apply the fix that the report suggests.
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef ALIGNED
#define OWN_LINE alignas(64)
#else
#define OWN_LINE
#endif

static struct {
    alignas(16) atomic_long produced;
    OWN_LINE atomic_long consumed;
} stats;

static long rounds = 100000000;

static void *produce(void *result) {
    for (long left = rounds; left; left--)
        atomic_fetch_add_explicit(&stats.produced, 1, memory_order_relaxed);
    return result;
}

static void *consume(void *result) {
    for (long left = rounds; left; left--)
        atomic_fetch_add_explicit(&stats.consumed, 1, memory_order_relaxed);
    return result;
}

int main(int argc, char **argv) {
    if (argc > 1)
        rounds = labs(atol(argv[1]));
    pthread_t producer, consumer;
    if (pthread_create(&producer, NULL, produce, NULL) ||
        pthread_create(&consumer, NULL, consume, NULL))
        return 1;
    pthread_join(producer, NULL);
    pthread_join(consumer, NULL);
    printf("%ld produced, %ld consumed\n", stats.produced, stats.consumed);
}
