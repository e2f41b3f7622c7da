# RUN: python3 %s %t
"""A function that uses a placed static is still inlined into another module."""
from harness import same, save
from placement import LLVM, Samples, clang, flags, linkers_for, opt, run
from recording import STORE

sources = [save("count.c", "static volatile long hits; long count(void) { return ++hits; }"),
           save("main.c", "long count(void); volatile long other;"
                          "int main(void) { other++; return count() + count() - 3; }")]
samples = Samples(clang("recorded", *flags("--record"), *sources))
samples.touch("hits", 10, STORE, thread=1, by="count")
samples.touch("other", 10, STORE, thread=2)
samples.convert()


def check(program):
    program.output()
    assert LLVM < 21 or "count" not in program.every  # older ones import only sampled calls
    same(program.section("hits").name, ".bss.hot")
    assert program.line("hits") != program.line("other")


for linker in linkers_for(["-flto=thin"]):
    check(clang("app", "-flto=thin", *flags("app.prof", "--linker", linker), *sources,
                "-Wl,--gc-sections"))

for source in sources:
    run("clang", "-O2", "-emit-llvm", "-c", source, "-o", "in.bc")
    opt("--thinlto-bc", "in.bc", "-o", f"{source}.o")
check(clang("app", "-flto=thin", *flags("app.prof", "--link"), "count.c.o", "main.c.o",
            "-Wl,--gc-sections"))
