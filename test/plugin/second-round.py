# REQUIRES: llvm-22
# RUN: python3 %s %t | FileCheck %s
"""A second recording, of the optimised program, settles the order of its blocks."""
import re

from harness import hearth, load, make_profile, refused, same, save
from placement import clang, flags, run
from recording import BRANCH_STACK, ELSEWHERE, Event, Recording

SOURCE = """#include <stdio.h>
volatile int sink;
__attribute__((noinline)) void work(int key) {
    if (key & 1) {
        sink = 0x111; sink = 1; sink = 2;
    } else {
        sink = 0x222; sink++;
    }
    if (key & 2)
        sink = 0x333;
}
int main(int count, char **words) { work(count); printf("%x", sink); }
"""
# The first round saw only odd keys.
SAMPLES = "work:90000:1000\n 1: 1000\n 2: 1000\n 4: 0\n 6: 1000\n 7: 500\n 8: 1000\n"
RUN = "@runs run=1 binary=app samples=1000 used=1000 observations=1000\n"
first = make_profile("first.prof", SAMPLES + RUN)
save("app.c", SOURCE)


def disassemble(program):
    listing = run("llvm-objdump", "-d", "--no-show-raw-insn",
                  "--disassemble-symbols=work,work.cold", program.path).stdout
    return [(int(address, 16), text) for address, text in re.findall(r"^ +(\w+):\s+(.*)", listing,
                                                                     re.MULTILINE)]


def sections(program):
    return [program.section(next(at for at, text in disassemble(program) if mark in text)).name
            for mark in ("$0x111", "$0x222", "$0x333")]


def record(program, key):
    """Follows the machine code of `work`, whose conditions are all tests of one bit."""
    code, taken = disassemble(program), []
    addresses = [address for address, _ in code]
    i = addresses.index(program.address("work"))
    while not code[i][1].startswith("ret"):
        address, text = code[i]
        i += 1
        if text.startswith("test"):
            is_zero = not key & int(re.findall(r"\$(\w+)", text)[0], 16)
        elif text.startswith(("jmp", "je" if is_zero else "jne")):
            taken.append((address, int(text.split()[1], 16)))
            i = addresses.index(taken[-1][1])
    recording = Recording(Event("cycles:u", BRANCH_STACK))
    process = recording.load(program)
    branches = [(ELSEWHERE, process.at("work")), *((process.bias + a, process.bias + b)
                                                   for a, b in taken),
                (process.bias + code[i][0], ELSEWHERE + 5)]
    process.sample("work", 500, branches=branches[::-1])
    return recording.write("again.data"), taken


for lto in [], ["-flto=thin"]:
    recorded = clang("recorded", *lto, *flags("--record", first), "app.c")
    recording, taken = record(recorded, key=0)
    assert taken
    hearth("convert", recording, "--refine", first, "-o", "second.prof")
    final = clang("app", *lto, "-Werror", *flags("second.prof"), "app.c")
    same(final.messages, "")
    same([final.output(*["x"] * count) for count in range(4)], ["2", "333", "333", "223"])
    same(record(final, key=0)[1], [])
    if not lto:
        same(sections(recorded), [".text.hot", ".text.split", ".text.hot"])
        same(sections(final), [".text.hot"] * 3)

# The first round's counts stay as they were, and a third round starts from the same code.
same(*(run("llvm-profdata", "show", "--sample", path).stdout for path in (first, "second.prof")))
same(disassemble(clang("third", "-flto=thin", *flags("--record", "second.prof"), "app.c")),
     disassemble(recorded))

# Code that has changed keeps its own order, and the build says so.
recording = record(clang("recorded", *flags("--record", first), "app.c"), key=0)[0]
hearth("convert", recording, "--refine", first, "-o", "second.prof")
save("app.c", SOURCE.replace("sink = 0x333;", "while (sink != 0x333) sink = 0x333;"))
changed = clang("changed", "-Werror", *flags("second.prof"), "app.c")
assert "app.c: dropped the block layout of work, which no longer" in changed.messages
same(disassemble(changed), disassemble(clang("once", *flags(first), "app.c")))

# A function of the same name in another file, as in a configure script, is not taken for it.
same(clang("other", *flags("second.prof"), save("conftest.c", load("app.c"))).messages, "")

assert "dropped the block layout" in hearth("merge", "second.prof", first, "-o", "sum.prof")[1]
same(clang("merged", *flags("sum.prof"), "app.c").messages, "")
assert "dropped the block layout" in hearth("flags", "--no-plugin", "second.prof")[1]
same(hearth("merge", "second.prof", "-o", "copy.prof")[1], "")
same(load("copy.prof"), load("second.prof"))

# CHECK:      recorded: it was not built with the profile another.prof
# CHECK-NEXT: hint: build it with $(hearth flags --record another.prof)
refused(recording, "--refine", make_profile("another.prof", SAMPLES.replace("90000", "7") + RUN))
# CHECK: text.prof: a second round needs a profile with Hearth's tables
refused(recording, "--refine", save("text.prof", SAMPLES))
# CHECK: unmapped: it has no map of its basic blocks
save("app.c", SOURCE)
refused(record(clang("unmapped", "-g", *flags(first), "app.c"), key=0)[0], "--refine", first)
