// {fmt}: formats the lines of a log.
#define FMT_HEADER_ONLY
#include "workload.h"

#include <fmt/format.h>

static void write_line(fmt::memory_buffer &log) {
    auto out = std::back_inserter(log);
    unsigned number = random_below(1000000);
    switch (random_below(5)) {
    case 0:
        fmt::format_to(out, "{:>12} | {:<10} | {:08x}\n", random_word(), random_word(), number);
        break;
    case 1:
        fmt::format_to(out, "{} took {:.3f} ms of {}\n", random_word(), number / 7.0, number / 8.0);
        break;
    case 2:
        fmt::format_to(out, "{:02}:{:02}:{:02} [{:^9}] {:+}\n", number % 24, number % 60,
                       number % 59, random_word(), 5000 - int(number));
        break;
    default:
        fmt::format_to(out, "user {} asked for {} items of {}: {}\n", random_word(), number,
                       random_word(), number % 3 == 0);
    }
}

static void run(int rounds) {
    for (int round = 0; round < rounds; round++) {
        fmt::memory_buffer log;
        for (int line = 0; line < 1000; line++)
            write_line(log);
        checksum_add(log.size() + log[log.size() / 2]);
    }
}
