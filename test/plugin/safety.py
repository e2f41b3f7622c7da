# RUN: python3 %s %t %S/Inputs/guarded.c
"""Placement changes nothing that a program, its loader or a sanitizer relies on."""
import os
import subprocess
import sys

from harness import same, save
from placement import LINKERS, LTO_MODES, Samples, clang, flags, linkers_for, run, through_opt

STRING = b"one copy of this"
sources = sys.argv[2], save("strong.c", 'int overridden = 2; const char *same_string(void) '
                                        f'{{ return "{STRING.decode()}"; }}')
recorded = clang("recorded", *flags("--record"), *sources)
samples = Samples(recorded)
for where in ("in_my_section", "under_pragma", "overridden", "constant", "relocated", "zeros",
              STRING):
    samples.touch(where, 200)
samples.convert()


def check_guards(program):
    same(program.section("in_my_section").name, "mine")
    same(program.section("under_pragma").name, "by_pragma")
    same(len(program.copies(STRING)), 1)
    for name in "constant", "cold_constant", "relocated", "cold_relocated":
        assert program.is_protected(name), name
    assert not program.is_protected("zeros")
    assert os.path.getsize(program.path) < 1 << 20
    assert "retained" in program.every


def check(program):
    check_guards(program)
    same([program.section(where).name for where in ("constant", STRING, "zeros", "cold_zeros")],
         [".rodata.hot", ".rodata.hot", ".bss.hot", ".bss.unlikely"])


for linker in "lld", "bfd":
    use = *flags("app.prof", "--linker", linker), "-Werror", "-Wl,--gc-sections", *sources
    for kind in *LTO_MODES, ["-fno-pic", "-no-pie"], ["-static-pie"]:
        if linker not in linkers_for(kind):
            continue
        program = clang("app", *kind, *use)
        check(program)
        same(program.output(), recorded.output())
        assert "unreferenced" not in program.every

    check(clang("libapp.so", "-shared", "-fPIC", "-Dmain=start", *use))
    caller = save("caller.c", "int start(int, char **); extern int overridden; int main(int c, "
                              "char **v) { return start(c, v) + overridden - 2; }")
    same(clang("caller", "-fno-pic", "-no-pie", caller, "./libapp.so").output(), recorded.output())

    # The script's anchors exist even in a program that has no data at all.
    run("clang", *flags("app.prof", "--linker", linker), "-nostdlib", "-static",
        "-fno-asynchronous-unwind-tables", save("bare.c", "void _start(void) {}"))

program = clang("app", *flags("app.prof", "--link"), *through_opt(sources))
check(program)
same(program.output(), recorded.output())

if "mold" in LINKERS:
    program = clang("app", *flags("app.prof", "--linker", "mold"), "-Wl,--gc-sections", *sources)
    check_guards(program)
    same(program.output(), recorded.output())
    assert program.section("zeros").name.startswith(".hot.bss.")

sanitized = clang("app", "-fsanitize=address,undefined", *flags("app.prof"), *sources)
same(sanitized.output(), recorded.output())
sanitized = clang("app", "-fsanitize=address", *flags("app.prof"), *sources)
overflow = subprocess.run([sanitized.path, "overflow"], capture_output=True, text=True,
                          env={"ASAN_OPTIONS": "symbolize=0"})
assert "global-buffer-overflow" in overflow.stderr and "'zeros'" in overflow.stderr, overflow
