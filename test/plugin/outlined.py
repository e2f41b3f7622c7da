# RUN: python3 %s %t | FileCheck %s
"""Functions that the compiler splits, outlines or clones get their samples back."""
import re

from harness import hearth, save
from placement import Program, flags, run
from recording import Event, Recording

LOOP = """for (int i = 0; i < limit; i++)
    if (sink % 64)
        sink = sink * 0x5eed;
    else
        rare();
"""
PRELUDE = "volatile int sink, limit; __attribute__((weak)) void rare(void) {}\n"


def record(*arguments, functions):
    """Samples all of each function. Returns the messages of the conversion."""
    run("clang", "-O2", *flags("--record"), *arguments, "-o", "app")
    program, recording = Program("app"), Recording(Event())
    process = recording.load(program)
    for function in functions:
        code = run("llvm-objdump", f"--disassemble-symbols={function}", "app").stdout
        for address in re.findall(r"(?m)^ +(\w+):", code):
            process.sample(process.bias + int(address, 16), 100)
    return hearth("convert", recording.write("perf.data"), "-o", "app.prof")[1]


def weighted_functions(*arguments):
    code = run("clang", "-O2", *flags("app.prof", "--compile"), *arguments, "-S", "-emit-llvm",
               "-o", "-").stdout
    functions = re.findall(r"\ndefine [^\n]*@([\w.]+)\((.*?)\n}", code, re.DOTALL)
    return {name for name, body in functions if re.search(r"br i1 .*!prof", body)}


coroutine = ["-std=c++20", "-fno-exceptions", save("walk.cpp", PRELUDE + """#include <coroutine>
struct Task {
    struct promise_type {
        Task get_return_object() { return {this}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    } *promise;
};
extern "C" Task walk() {
""" + LOOP + "co_return;\n}\nint main() {}\n")]
record(*coroutine, "-lstdc++", functions=["walk.resume"])
assert "walk.resume" in weighted_functions(*coroutine)

# The second region's number depends on whether there is debug information.
regions = save("fill.c", PRELUDE + "void fill(void) {\n" + 2 * ("#pragma omp parallel\n" + LOOP) +
               "}\nint main(void) {}\n")
run("clang", "-O2", "-fopenmp", *flags("--record"), "-c", regions)
runtime = save("runtime.c", "void __kmpc_fork_call(void) {}")
names = re.findall(r" t (fill\.omp\S*)", run("llvm-nm", "fill.o").stdout)
record("fill.o", runtime, functions=names)
assert len(names) == 2 and weighted_functions("-fopenmp", regions) == set(names)

clones = save("clones.c", PRELUDE + '__attribute__((target_clones("avx2", "default")))\n'
              "void step(void) {\n" + LOOP + "}\nint main(void) { step(); }\n")
record(clones, functions=["step.avx2.0"])
assert weighted_functions(clones) == {"step.avx2.0"}

WORK = "__attribute__((used)) static void work(void) {\n" + LOOP + "}\n"
print(record(save("one.c", PRELUDE + WORK + "int main(void) {}"),
             save("two.c", "extern volatile int sink, limit; void rare(void);\n" + WORK),
             functions=["work"]))
# CHECK:      warning: {{.*}} of one name share their samples: work (one.c and two.c)
# CHECK-NEXT: hint: {{.*}}add clang's -funique-internal-linkage-names
