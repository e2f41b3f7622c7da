// RUN: %unit/record
#include "record/clock.h"
#include "record/host/host.h"
#include "record/machine.h"
#include "record/pacer.h"
#include "record/process/activity.h"
#include "record/process/memory.h"
#include "unit/unit.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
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
    SCOPED(memory_destroyp) struct memory *memory = memory_create();
    SCOPED(mappings_deinit) struct mappings mappings = {0};
    mappings_read(&mappings, getpid());
    assert_int_equal(memory_open(memory, getpid(), &mappings), 0);
    uint64_t across = (uintptr_t)bytes + page - 3, value = UINT64_MAX;
    assert_true(memory_write(memory, across, &value, sizeof(value)));
    assert_true(memory_read(memory, across + 4, &value, sizeof(value)));
    assert_int_equal(value, UINT32_MAX);
    assert_int_equal(bytes[page], 0);
    assert_false(memory_read(memory, across + page, &value, sizeof(value)));

    assert_int_equal(memory_fetch(memory, across + page, &value, sizeof(value)), 3);
    assert_false(memory_write(memory, across + page, &value, 1));

    memory_reset(memory);
    assert_true(memory_read(memory, across, &value, sizeof(value)));
    assert_int_equal(value, 0);
    munmap(bytes, 3 * page);
}

UNIT_TEST(a_view_never_reads_a_device) {
    static uint64_t word;
    SCOPED(memory_destroyp) struct memory *memory = memory_create();
    SCOPED(mappings_deinit) struct mappings mappings = {0};
    mappings_read(&mappings, getpid());
    memory_open(memory, getpid(), &mappings);
    uint64_t value;
    assert_true(memory_load(memory, (uintptr_t)&word, &value, sizeof(value)));
    memory_reset(memory);
    ((struct mapping *)mappings_find(&mappings, (uintptr_t)&word))->kind = MAPPING_DEVICE;
    assert_false(memory_load(memory, (uintptr_t)&word, &value, sizeof(value)));
}

UNIT_TEST(an_idle_thread_is_looked_at_less_and_less) {
    pid_t child = fork();
    if (child == 0)
        pause();
    kill(child, SIGSTOP);
    waitpid(child, NULL, WUNTRACED);
    struct activity activity = {0};
    struct thread_load thread_load = {.thread_count = 1000};
    assert_true(activity_update(&activity, &thread_load, child, child));
    assert_true(activity_chance(&activity, &thread_load, false, true) == 0);
    activity.idle_since -= 4 * (uint64_t)SECOND;
    uint64_t now = clock_now();
    if (activity.latest.turns) { // or the kernel does not count them
        assert_false(activity_update(&activity, &thread_load, child, child));
        assert_true(activity.next_look >= now + SECOND / 2);
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

UNIT_TEST(a_tick_at_the_return_from_a_system_call_is_told_from_a_jump) {
    enum { PERF_CX = 2, PERF_IP = 8 };
    static const uint8_t code[] = {0x0f, 0x05, 0x90, 0x90, 0x90}; // syscall, and three nops
    if (strcmp(host_machine.name, "x86_64") != 0)
        skip();
    SCOPED(mappings_deinit) struct mappings mappings = {0};
    SCOPED(memory_destroyp) struct memory *memory = memory_create();
    struct emulator *emulator = NULL;
    mappings_read(&mappings, getpid());
    assert_int_equal(memory_open(memory, getpid(), &mappings), 0);
    assert_null(emulator_create(&emulator));
    for (unsigned ip = 2; ip <= 4; ip += 2)
        for (unsigned rcx = 2; rcx <= 4; rcx += 2) {
            uint64_t registers[32] = {[PERF_CX] = (uintptr_t)&code[rcx],
                                      [PERF_IP] = (uintptr_t)&code[ip]};
            emulator_load_sampled(emulator, memory, registers, 0);
            assert_int_equal(emulator_follows_system_call(emulator), ip == 2 && rcx == 2);
        }
    emulator_destroy(emulator);
}

UNIT_MAIN(cmocka_unit_test(advises_hardware_then_look_ahead_then_a_timer),
          cmocka_unit_test(paces_rounds_to_their_cost_with_jitter),
          cmocka_unit_test(a_view_keeps_writes_to_itself),
          cmocka_unit_test(a_view_never_reads_a_device),
          cmocka_unit_test(a_tick_at_the_return_from_a_system_call_is_told_from_a_jump),
          cmocka_unit_test(an_idle_thread_is_looked_at_less_and_less))
