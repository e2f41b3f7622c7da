// What the programs share. Each runs as `PROGRAM SEED ROUNDS`, makes up its input from the seed, and
// prints a checksum of its work.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t random_state, checksum;

static inline unsigned random_below(unsigned limit) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((random_state >> 32) * limit >> 32);
}

static inline const char *random_word(void) {
    static const char *const words[] = {
        "amber", "bridge",  "cat", "delivery", "engine",    "fig",   "granite",      "harbour",
        "ink",   "juniper", "key", "lantern",  "mezzanine", "north", "observations", "pier"};
    return words[random_below(sizeof(words) / sizeof(*words))];
}

static inline void checksum_add(uint64_t value) {
    checksum = checksum * 31 + value;
}

static void run(int rounds);

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s SEED ROUNDS\n", argv[0]);
        return 2;
    }
    random_state = strtoul(argv[1], NULL, 10);
    run((int)strtol(argv[2], NULL, 10));
    printf("%llx\n", (unsigned long long)checksum);
    return 0;
}
