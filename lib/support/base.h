// Attributes, scope guards and arithmetic that every other file uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MUST_USE __attribute__((warn_unused_result))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

// Calls `release` with the variable's address when the variable leaves its scope.
#define SCOPED(release) __attribute__((cleanup(release)))

// Hands a guarded pointer to a new owner, leaving null behind.
#define TAKE(pointer)                                                                              \
    __extension__({                                                                                \
        __typeof__(pointer) taken_ = (pointer);                                                    \
        (pointer) = NULL;                                                                          \
        taken_;                                                                                    \
    })

// Defines `destroy`p, the guard for a pointer that `destroy` releases.
#define DEFINE_GUARD(type, destroy)                                                                \
    static inline void destroy##p(type **guarded) {                                                \
        destroy(*guarded);                                                                         \
    }

#define ARRAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Three-way comparison of two numbers, for sorting.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

// GCC deletes a call to a function that only prefetches, unless it seems to have an effect.
static inline void prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}

static inline uint64_t saturating_add(uint64_t a, uint64_t b) {
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

// To the nearest whole number. `share` is from 0 to 1.
static inline uint64_t count_times(uint64_t count, double share) {
    double part = (double)count * share + 0.5;
    return part < (double)count ? (uint64_t)part : count;
}

static inline void count_add(uint64_t *count, uint64_t more) {
    *count = saturating_add(*count, more);
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

// `alignment` is a power of two.
static inline uint64_t align_down(uint64_t value, uint64_t alignment) {
    return value & ~(alignment - 1);
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return align_down(value + alignment - 1, alignment);
}
