// Every shape of call: direct, indirect, recursive, mutual, tail and inlined at several depths.
#define APART __attribute__((noinline))

// Declared here, so that it builds for other machines without their headers.
void abort(void);
int printf(const char *format, ...);
void qsort(void *items, __SIZE_TYPE__ count, __SIZE_TYPE__ size,
           int (*compare)(const void *, const void *));

int shared_total(const int *values, int count);
volatile int sink;

static inline int clamp(int x) {
    if (x > 1000)
        return x / 7;
    return x < 0 ? -x : x;
}

static inline int mix(int a, int b) {
    sink = clamp(a) + clamp(b);
    return clamp(a * b);
}

// The other unit has a function of this name too.
APART static int helper(int x) {
    for (int i = 0; i < x; i++)
        sink += mix(i, x);
    return sink;
}

APART int fibonacci(int n) {
    if (n < 2)
        return helper(n);
    int a = fibonacci(n - 1);
    sink = a;
    return a * fibonacci(n - 2) + sink;
}

int is_odd(int n);

APART int is_even(int n) {
    return n ? is_odd(n - 1) * sink + mix(n, 3) : 1;
}

APART int is_odd(int n) {
    return n ? is_even(n - 1) * sink + (n & 4 ? fibonacci(n) : 2) : 0;
}

APART int last_hop(int x) {
    sink = mix(x, sink);
    return helper(x) + 1;
}

APART int middle_hop(int x) {
    __atomic_fetch_add(&sink, 1, __ATOMIC_RELAXED);
    return last_hop(x + 1);
}

APART int side_hop(int x) {
    sink--;
    return last_hop(x * 3);
}

APART int first_hop(int x) {
    sink = x;
    return middle_hop(x ^ 5);
}

APART int forked_hop(int x) {
    if (x & 1)
        return middle_hop(x);
    sink = 2;
    return side_hop(x);
}

static int (*const operations[])(int) = {fibonacci, is_even, first_hop, forked_hop};

APART int through_pointer(int which, int x) {
    return operations[which & 3](x);
}

APART int interpret(const char *code) {
    int value = 0;
    for (; *code; code++) {
        switch (*code) {
        case 'a':
            value += first_hop(value);
            break;
        case 'b':
            value = mix(value, 9);
            break;
        case 'c':
            value -= forked_hop(value);
            break;
        case 'd':
            value ^= operations[value & 3](5);
            break;
        case 'e':
            value += through_pointer(value, 2) + is_even(value);
            break;
        default:
            if (__builtin_expect(value == 77, 0))
                abort();
        }
    }
    return value;
}

static int compare(const void *a, const void *b) {
    return clamp(*(const int *)a) - clamp(*(const int *)b);
}

int main(int argc, char **argv) {
    int values[64];
    for (int i = 0; i < 64; i++)
        values[i] = mix(i, argc) + interpret(argv[0]);
    qsort(values, 64, sizeof(*values), compare);
    printf("%d\n", shared_total(values, argc) + fibonacci(argc));
    return 0;
}
