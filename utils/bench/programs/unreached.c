// Training runs only `train`, so each kernel is code that the profile never reached.
//
// usage: unreached KERNEL ROUNDS
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 4096 };

int values[COUNT], others[COUNT];
unsigned char text[COUNT];

unsigned train(unsigned seed); // generated, and large enough for LLVM to think of size
unsigned mix(unsigned value);  // in another file, and sampled

static unsigned add_up(long rounds) {
    for (long round = 0; round < rounds; round++)
        for (int i = 0; i < COUNT; i++)
            values[i] += others[i] * 3 + (int)round;
    return values[7];
}

__attribute__((noinline)) unsigned count_letters(long rounds) {
    unsigned letters = 0;
    for (long round = 0; round < rounds; round++)
        for (int i = 0, size = COUNT - round % 5; i < size; i++)
            letters += (unsigned char)(text[i] + round) > 'a';
    return letters;
}

static unsigned scramble(long rounds) {
    unsigned hash = 0;
    for (long round = 0; round < rounds / 4; round++)
        for (int i = 0; i < COUNT; i++)
            hash += mix(values[i] + (unsigned)round) / 10;
    return hash;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    long rounds = strtol(argv[2], NULL, 10);
    unsigned result = 0;
    for (int i = 0; i < COUNT; i++)
        text[i] = others[i] = i * 7;
    if (strcmp(argv[1], "add_up") == 0)
        result = add_up(rounds);
    else if (strcmp(argv[1], "count_letters") == 0)
        result = count_letters(rounds);
    else if (strcmp(argv[1], "scramble") == 0)
        result = scramble(rounds);
    else
        for (long round = 0; round < rounds; round++)
            result = mix(train(result));
    printf("%u\n", result);
}
