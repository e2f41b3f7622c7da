// A typed, growable array. All zero is empty. Growth moves the items, so keep indices.
//
//     SCOPED(vector_deinit) VECTOR(int) primes = {0};
//     VECTOR_PUSH(&primes, 2);
//
// The macros evaluate their vector argument more than once.
#pragma once

#include "support/alloc.h"

#include <stdlib.h>
#include <string.h>

#define VECTOR_FIELDS(type)                                                                        \
    type *items;                                                                                   \
    size_t count, capacity

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        VECTOR_FIELDS(type);                                                                       \
    }

// A vector with a tag, so that it can be passed to functions.
#define DEFINE_VECTOR(tag, type)                                                                   \
    struct tag {                                                                                   \
        VECTOR_FIELDS(type);                                                                       \
    }

#define VECTOR_RESERVE(vector, wanted)                                                             \
    ((wanted) > (vector)->capacity                                                                 \
         ? (void)((vector)->items = (__typeof__((vector)->items))vector_grow(                      \
                      (void *)(vector)->items, &(vector)->capacity, wanted,                        \
                      sizeof(*(vector)->items)))                                                   \
         : (void)0)

#define VECTOR_PUSH(vector, ...)                                                                   \
    do {                                                                                           \
        __typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);                                      \
        VECTOR_RESERVE(vector, (vector)->count + 1);                                               \
        (vector)->items[(vector)->count++] = pushed_;                                              \
    } while (0)

// Opens a zeroed item at `index` and yields its address.
#define VECTOR_INSERT(vector, index)                                                               \
    (VECTOR_RESERVE(vector, (vector)->count + 1),                                                  \
     (__typeof__((vector)->items))vector_open_gap((void *)(vector)->items, &(vector)->count,       \
                                                  index, sizeof(*(vector)->items)))

#define VECTOR_APPEND(vector) VECTOR_INSERT(vector, (vector)->count)

#define VECTOR_LAST(vector) (&(vector)->items[(vector)->count - 1])

// `item` points at each item in turn.
#define VECTOR_FOR_EACH(item, vector)                                                              \
    for (__typeof__(&*(vector)->items) item = (vector)->items;                                     \
         item && item != (vector)->items + (vector)->count; item++)

// `compare` is as for qsort. Make it a total order: the sort is not stable.
#define VECTOR_SORT(vector, compare)                                                               \
    ((vector)->count > 1                                                                           \
         ? qsort((void *)(vector)->items, (vector)->count, sizeof(*(vector)->items), compare)      \
         : (void)0)

// `compare` is as for qsort_r.
#define VECTOR_SORT_WITH(vector, compare, context)                                                 \
    ((vector)->count > 1 ? qsort_r((void *)(vector)->items, (vector)->count,                       \
                                   sizeof(*(vector)->items), compare, (void *)(context))           \
                         : (void)0)

// The index of the first item for which `is_before`, an expression in the pointer `item`, is false.
#define VECTOR_BISECT(item, vector, is_before)                                                     \
    __extension__({                                                                                \
        size_t low_ = 0, high_ = (vector)->count;                                                  \
        while (low_ < high_) {                                                                     \
            size_t middle_ = low_ + (high_ - low_) / 2;                                            \
            __typeof__(&*(vector)->items) item = &(vector)->items[middle_];                        \
            if (is_before)                                                                         \
                low_ = middle_ + 1;                                                                \
            else                                                                                   \
                high_ = middle_;                                                                   \
        }                                                                                          \
        low_;                                                                                      \
    })

// Frees the storage of any vector and leaves it empty.
static inline void vector_deinit(void *vector) {
    freep(vector);
    memset(vector, 0, sizeof(VECTOR(char)));
}

static inline void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    *capacity = max_u64(wanted, *capacity * 2);
    return xreallocarray(items, *capacity, item_size);
}

static inline void *vector_open_gap(void *items, size_t *count, size_t index, size_t item_size) {
    char *gap = (char *)items + index * item_size;
    memmove(gap + item_size, gap, (*count - index) * item_size);
    ++*count;
    return memset(gap, 0, item_size);
}
