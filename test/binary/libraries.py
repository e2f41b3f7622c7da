# REQUIRES: perf-record
# RUN: python3 %s %t
"""One real recording of a program, its library and one that it opens gives a profile of each."""
import os
import subprocess

from harness import hearth, same, save, show

# Each spins for a fixed amount of its own time, so it cannot miss the timer.
SPIN = """
#include <time.h>
void NAME(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}
"""
save("spin.c", SPIN)
save("main.c", """
#include <dlfcn.h>
void in_program(void), in_linked(void);
int main(void) {
    in_program();
    in_linked();
    void *library = dlopen("./libopened.so", RTLD_NOW);
    ((void (*)(void))dlsym(library, "in_opened"))();
    return dlclose(library);
}
""")
for name, linker in ("linked", "bfd"), ("opened", "lld"):
    subprocess.run(["clang", "-O1", "-g", "-shared", "-fPIC", f"-fuse-ld={linker}", "spin.c",
                    f"-DNAME=in_{name}", "-o", f"lib{name}.so"], check=True)
subprocess.run(["clang", "-O1", "-g", "-DNAME=in_program", "main.c", "spin.c", "./liblinked.so",
                "-o", "app"], check=True)
subprocess.run(["perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-o", "perf.data", "./app"],
               check=True)
hearth("convert", "perf.data", "--output-dir", "all")
for name, hottest in ("app", "program"), ("liblinked.so", "linked"), ("libopened.so", "opened"):
    same(show(os.path.join("all", f"{name}.prof"))["functions"][0]["name"], f"in_{hottest}")
