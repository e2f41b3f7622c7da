// RUN: %unit/record
#include "record/clock.h"
#include "record/host.h"
#include "record/memory.h"
#include "record/pacer.h"
#include "unit/unit.h"

#include <sys/mman.h>
#include <unistd.h>

static void assert_advice(const struct host *host, const char *start) {
    SCOPED(freep) char *command = host_advise(host).command;
    assert_non_null(command);
    assert_memory_equal(command, start, strlen(start));
}

UNIT_TEST(advises_hardware_then_look_ahead_then_a_timer) {
    struct host host = {.timer = PRESENT, .branch_sampling = PRESENT, .branch_event = "branches:u"};
    assert_advice(&host, "hearth record");
    strcpy(host.versions[TOOL_PERF], "6.1");
    assert_advice(&host, "perf record -e branches:u -j any,u");
    host.branch_sampling = DENIED;
    assert_advice(&host, "hearth record");
    host.cannot_look_ahead = &(struct error){0};
    assert_advice(&host, "perf record -e cpu-clock");
    host.timer = DENIED;
    host.perf_event_paranoid = 4;
    assert_null(host_advise(&host).command);
    assert_non_null(strstr(host_advise(&host).improvement, "perf_event_paranoid"));
}

UNIT_TEST(paces_rounds_to_their_cost_with_jitter) {
    struct pacer pacer = pacer_make(0.02, 1);
    uint64_t cost = 0, time = 0, shortest = UINT64_MAX, longest = 0;
    for (unsigned i = 0; i < 10000; i++) {
        uint64_t delay = pacer_next_delay(&pacer), one = (i % 4 ? 100 : 900) * MICROSECOND;
        pacer_charge(&pacer, one);
        cost += one;
        time += delay;
        shortest = i > 100 ? min_u64(shortest, delay) : shortest;
        longest = max_u64(longest, delay);
    }
    assert_in_range(10000 * cost / time, 150, 205);
    assert_true(longest > 3 * shortest);
}

UNIT_TEST(a_view_keeps_writes_to_itself) {
    size_t page = getpagesize();
    uint8_t *bytes =
        mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(bytes + 2 * page, page, PROT_NONE);
    SCOPED(freep) struct memory *memory = memory_create();
    memory_reset(memory, getpid());
    uint64_t across = (uintptr_t)bytes + page - 3, value = UINT64_MAX;
    assert_true(memory_write(memory, across, &value, sizeof(value)));
    assert_true(memory_read(memory, across + 4, &value, sizeof(value)));
    assert_int_equal(value, UINT32_MAX);
    assert_int_equal(bytes[page], 0);
    assert_false(memory_read(memory, across + page, &value, sizeof(value)));

    assert_int_equal(memory_fetch(memory, across + page, &value, sizeof(value)), 3);
    assert_false(memory_write(memory, across + page, &value, 1));

    memory_reset(memory, getpid());
    assert_true(memory_read(memory, across, &value, sizeof(value)));
    assert_int_equal(value, 0);
    munmap(bytes, 3 * page);
}

UNIT_TEST(a_view_prefetches_what_bursts_often_touch) {
    static _Alignas(PIECE_SIZE) uint8_t often[3][PIECE_SIZE], once[PIECE_SIZE];
    SCOPED(freep) struct memory *memory = memory_create();
    SCOPED(vector_deinit) struct habits habits = {0};
    uint64_t value;
    for (uint8_t burst = 0; burst < 20; burst++) {
        often[2][0] = burst;
        memory_reset(memory, getpid());
        memory_prefetch(memory, &habits);
        assert_int_equal(memory->piece_count, burst >= 3 && burst < 16 ? 3 : 0);
        for (size_t i = 0; i < 3 && burst < 10; i++) {
            assert_true(memory_load(memory, (uintptr_t)often[i], &value, 1));
            assert_int_equal(value, often[i][0]);
        }
        if (burst == 5)
            assert_true(memory_store(memory, (uintptr_t)once, 1, 1));
        memory_learn(memory, &habits);
    }
    assert_int_equal(habits.count, 0);
}

UNIT_MAIN(cmocka_unit_test(advises_hardware_then_look_ahead_then_a_timer),
          cmocka_unit_test(paces_rounds_to_their_cost_with_jitter),
          cmocka_unit_test(a_view_keeps_writes_to_itself),
          cmocka_unit_test(a_view_prefetches_what_bursts_often_touch))
