# RUN: python3 %s %t
"""A function that uses a placed static is still inlined into another module."""
from harness import same, save
from placement import Samples, clang, flags
from recording import STORE

sources = [save("count.c", "static volatile long hits; long count(void) { return ++hits; }"),
           save("main.c", "long count(void); volatile long other;"
                          "int main(void) { other++; return count() + count() - 3; }")]
samples = Samples(clang("recorded", *flags("--record"), *sources))
samples.touch("hits", 10, STORE, thread=1, by="count")
samples.touch("other", 10, STORE, thread=2)
samples.convert()

for linker in "lld", "bfd":
    program = clang("app", "-flto=thin", *flags("app.prof", "--linker", linker), *sources,
                    "-Wl,--gc-sections")
    program.output()
    assert "count" not in program.every
    same(program.section("hits").name, ".bss.hot")
    assert program.line("hits") != program.line("other")
