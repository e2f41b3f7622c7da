// Pieces of litmus tests and of other threaded programs, with no branches.
#include <pthread.h>
#include <stdatomic.h>

volatile int x, y, z;
atomic_int lock;

// clang-format off
void Wx(void) { x = 1; }
void Wy(void) { y = 1; }
void WxWy(void) { x = 1; y = 1; }
void WyWx(void) { y = 2; x = 2; }
void WxRy(void) { x = 1; (void)y; }
void WyRx(void) { y = 1; (void)x; }
void RxWy(void) { (void)x; y = 1; }
void RyWx(void) { (void)y; x = 1; }
void RyWz(void) { (void)y; z = 1; }
void RxRy(void) { (void)x; (void)y; }
void RyRx(void) { (void)y; (void)x; }
void RzRx(void) { (void)z; (void)x; }
void WxFRy(void) { x = 1; __builtin_ia32_mfence(); (void)y; }
void WyFRx(void) { y = 1; __builtin_ia32_mfence(); (void)x; }

void locked(void) {
    atomic_exchange(&lock, 1);
    x = 1; (void)y; y = 1; (void)x;
    atomic_store_explicit(&lock, 0, memory_order_release);
}

struct counters { long left, right; };

void count_left(struct counters *counters) { counters->left++; }
void count_right(struct counters *counters) { counters->right++; }

void lock_to_read(pthread_rwlock_t *lock) { pthread_rwlock_rdlock(lock); }
void lock_and_unlock(pthread_rwlock_t *lock) { pthread_rwlock_wrlock(lock); pthread_rwlock_unlock(lock); }
// clang-format on

int main(void) {}
