// A little of everything that a profile describes: inlining, recursion, an indirect call, a tail
// call, and variables of several kinds.
struct account {
    long balance;
    struct {
        short day;
        unsigned is_open : 1;
    } history[4];
};

struct account accounts[2];
static const char *volatile greeting = "hello, profile";
static volatile long calls;

static inline long scale(long x) {
    return x % 3 ? x * 5 : x + greeting[x % 8];
}

__attribute__((noinline)) long deposit(long x) {
    accounts[x & 1].history[x & 3].day++;
    return accounts[x & 1].balance += scale(x);
}

__attribute__((noinline)) long descend(long x) {
    calls++;
    return x % 4 ? descend(x - 1) / 2 : deposit(x);
}

long (*volatile steps[2])(long) = {deposit, descend};

int main(int argc, char **argv) {
    (void)argv;
    long sum = 0;
    for (long i = 0; i < (argc > 1 ? 100 : 20000000); i++)
        sum += steps[i % 2](scale(i)) % 7;
    return sum == 0;
}
