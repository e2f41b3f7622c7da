# RUN: python3 %s %t
"""Placed variables stay within the bounds by which a collector or a reset finds them."""
from harness import same, save
from placement import LINKERS, Samples, clang, flags

source = save("app.c", r"""#include <stdio.h>
extern char __data_start[], _edata[], __bss_start[], _end[];
long hot_zero, cold_zero, hot_one = 1, cold_one = 1;
static int within(volatile void *variable, char *start, char *end) {
    char *volatile address = (char *)variable;
    return start <= address && address < end;
}
int main(void) {
    printf("%d %d %d %d", within(&hot_zero, __bss_start, _end),
           within(&cold_zero, __bss_start, _end), within(&hot_one, __data_start, _edata),
           within(&cold_one, __data_start, _edata));
}""")
samples = Samples(clang("recorded", *flags("--record"), source))
samples.touch("hot_zero", 600)
samples.touch("hot_one", 600)
samples.convert()
for linker in LINKERS:
    program = clang("app", *flags("app.prof", "--linker", linker), source)
    same((linker, program.output()), (linker, "1 1 1 1"))
    assert "hot" in program.section("hot_zero").name
