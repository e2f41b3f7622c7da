# RUN: python3 %s %t %S/Inputs/counters.cpp
"""Data that one thread writes shares its cache line with nothing that another thread uses."""
import sys

from harness import same, save
from placement import LINKERS, LTO_MODES, Samples, clang, flags, linkers_for, through_opt
from recording import LOAD, STORE

sources = sys.argv[2], save("other.cpp", """
    // Importing this function makes ThinLTO reorder the variables that it names.
    inline long first_inline;
    extern long first, second;
    long *other() { return first + second ? &first_inline : nullptr; }""")
FIRST = {"first", "first_too", "first_set", "_ZL12first_static", "first_inline"}
SECOND = {"second", "second_set", "_ZL13second_static", "second_inline", "second_weak"}
EVERYTHING = FIRST | SECOND | {"limit", "bound", "total", "unsampled"}


def neighbours(program, name):
    return {other for other in EVERYTHING if program.line(other) == program.line(name)}


recorded = clang("recorded", *flags("--record"), *sources)
assert neighbours(recorded, "first") & SECOND
samples = Samples(recorded)
for thread, names in (1, FIRST), (2, SECOND):
    for name in names:
        samples.touch(name, 5, STORE, thread)
    samples.touch("total", 5, STORE, thread)
    samples.touch("limit", 5, LOAD, thread)
    samples.touch("bound", 5, LOAD, thread)
samples.convert()


def check(program):
    same(program.output(), "16 1\n")
    for group in FIRST, SECOND, {"total"}:
        for name in group:
            assert neighbours(program, name) <= group, (name, neighbours(program, name))
    assert "first_too" in neighbours(program, "first")
    same(program.section("first").type, "NOBITS")


for lto in LTO_MODES:
    for linker in linkers_for(lto, LINKERS):
        print(linker, lto)
        program = clang("app", *lto, *flags("app.prof", "--linker", linker), "-Wl,--gc-sections",
                        *sources)
        check(program)
        assert linker == "mold" or "bound" in neighbours(program, "limit")

# The padding needs no script.
check(clang("app", *through_opt(sources)))
