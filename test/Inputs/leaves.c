// Functions of one basic block each, and data in every kind of segment.
#define LEAF __attribute__((noinline))

long counter = 1;
long zeroed[4096];
const long constants[8] = {1, 2, 3, 4, 5, 6, 7, 8};
long *const relocated[2] = {&counter, zeroed};

LEAF long alpha(long x) {
    return x * x + 1;
}

LEAF long beta(long x) {
    return x * x + 2;
}

#ifdef CHANGED
LEAF long added(long x) {
    return x / 7 + x % 13;
}
#endif

LEAF long fetch(const long *from) {
    return *from;
}

LEAF long store(long *to, long value) {
    *to = value;
    return value;
}

LEAF long follow(long *const *from) {
    return **from;
}

int main(int argc, char **argv) {
    (void)argv;
    long sum = 0;
    for (long i = 0; i < argc * 10000000L; i++)
        sum += alpha(i) + beta(i) + store(&zeroed[i % 4096], fetch(&constants[i % 8]));
    return sum + follow(relocated) == 0;
}
