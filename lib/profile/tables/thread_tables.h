// Tables of what threads do to each other, and of the heap as a whole. They come from a bounded
// choice of samples, so their counts compare only with each other.
#pragma once

#include "profile/tables/data_tables.h"

#define THREAD_TABLES(X) X(heap_accesses, access_row) X(orders, order_row) X(heaps, heap_row)

// A read or a write of a location that threads share.
struct shared_event {
    uint64_t address; // 0 for no event
    struct name object;
    struct name file;
    uint32_t line;
    uint32_t is_write;
};

// Two events that a thread made in this order, or a first one alone.
struct order_row {
    uint64_t process;
    uint32_t thread;
    struct shared_event first, second;
    uint32_t is_fenced;  // a fence or a locked instruction is between them, or is one of them
    uint32_t is_looped;  // a loop turned between them
    uint32_t is_guarded; // of a first one alone: threads use its location under one lock
    uint64_t count;
};

// What one process did with its heap.
struct heap_row {
    uint64_t process;
    uint64_t accesses;                     // to anywhere, in the samples that were examined
    uint64_t branches, allocator_branches; // the second were taken inside malloc and its kin
    uint64_t pages;                        // of the heap, that those samples touched
};
