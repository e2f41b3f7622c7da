#include <cstdio>

long first, first_too, second, limit, bound, total, unsampled;
long first_set = 1, second_set = 1;
static long first_static, second_static;
inline long first_inline, second_inline;
__attribute__((weak)) long second_weak;

long *all[] = {&first,         &first_too,    &second,        &limit,      &bound,
               &total,         &unsampled,    &first_set,     &second_set, &first_static,
               &second_static, &first_inline, &second_inline, &second_weak};
long *other();

int main() {
    long sum = 0;
    for (long *volatile each : all)
        sum += ++*each;
    printf("%ld %d\n", sum, other() == &first_inline);
}
