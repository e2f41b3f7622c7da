# REQUIRES: llvm-22
# RUN: python3 %s %t
"""Functions are split by heat, unless that could break them or the user says not to."""
from harness import make_profile, same, save
from placement import clang, flags

BODY = """(int key) {
    %s
    if (key)
        { %s sink = 1; rare(); sink = 2; rare(); }
    sink = 3;
}
"""
FUNCTIONS = {
    "ordinary": ("", ""),
    "barrier": ('asm volatile("" ::: "memory");', ""),
    "offsets": ("static const int to[] = {0, (int)((char *)&&b - (char *)&&a)};"
                "if (sink == 9) goto *((char *)&&a + to[key]); a:", "b:"),
    "assembly": ('asm volatile("7:");', 'asm volatile("8: movl $8b - 7b, %%eax" ::: "eax");'),
    "catches": ("try { rare(); } catch (...) { sink = 4; }", ""),
}
source = save("app.cpp", 'volatile int sink; extern "C" {\n'
              "__attribute__((weak)) void rare() {}\n" +
              "".join(f"void {name}{BODY % parts}" for name, parts in FUNCTIONS.items()) +
              "}\nint main() {}\n")
make_profile("app.prof", "".join(f"{name}:90000:9000\n 1: 9000\n 2: 9000\n 3: 0\n 4: 9000\n"
                                 for name in FUNCTIONS))


def split_functions(*options):
    program = clang("app", *flags("app.prof"), *options, source, "-lstdc++")
    same({program.section(name).name for name in FUNCTIONS}, {".text.hot"})
    return {name for name in FUNCTIONS if f"{name}.cold" in program.every}


same(split_functions(), {"ordinary", "barrier"})
same(split_functions("-fno-split-machine-functions"), set())
