// Loops that get unrolled and vectorised, and a static function with a namesake in calls.c.
extern volatile int sink;

__attribute__((noinline)) static int helper(const int *values, int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += values[i] * values[i];
    return total;
}

int shared_total(const int *values, int count) {
    int total = helper(values, count);
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        if (values[i] & 1)
            sink = values[i];
    return total + helper(values + 1, sink);
}
