#include <stdio.h>

__attribute__((section("mine"))) int in_my_section = 1;
extern int __start_mine[], __stop_mine[];
#pragma clang section data = "by_pragma"
int under_pragma = 1;
#pragma clang section data = ""
_Thread_local int per_thread = 1;
__attribute__((weak)) int overridden = 1;
__attribute__((retain, used)) static int retained = 1;
int unreferenced[100] = {1};

const int constant[4] = {1, 2, 3, 4}, cold_constant[4] = {5, 6, 7, 8};
int *const relocated[] = {&in_my_section, &under_pragma};
int *const cold_relocated[] = {&under_pragma, &in_my_section};
char zeros[1 << 20], cold_zeros[1 << 20];

const char *same_string(void);
const void *volatile escaped;

int main(int count, char **words) {
    const void *all[] = {constant, cold_constant, relocated, cold_relocated, zeros, cold_zeros};
    escaped = all;
    escaped = "one copy of this";
    per_thread += count;
    printf("%td %d %d %s\n", __stop_mine - __start_mine, per_thread, overridden, same_string());
    return words[1] ? zeros[(1 << 20) + count] : 0;
}
