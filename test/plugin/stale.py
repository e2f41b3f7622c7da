# RUN: python3 %s %t
"""A profile still helps after objects come, go and grow, lines move, and the tree itself moves."""
import os

from harness import same, save
from placement import Samples, clang, flags, through_opt

UTIL = "static int count = %d; int *%s(void) { return &count; }\n"


def write_tree(root, main):
    for folder, value in ("net", 1), ("disk", 2):
        os.makedirs(f"{root}/{folder}")
        save(f"{root}/{folder}/util.c", UTIL % (value, folder))
    save(f"{root}/main.c", main)
    return [os.path.abspath(f"{root}/{name}") for name in ("net/util.c", "disk/util.c", "main.c")]


old = write_tree("old", "int kept = 1, removed = 1, grown[2], now_constant = 1; int main() {}")
new = write_tree("new", "\n\nint added = 1, kept = 1, grown[900]; const int now_constant = 1;\n"
                        "int *net(void);\nint main() { return *net() - 1; }")

recorded = clang("recorded", *flags("--record"), *old)
samples = Samples(recorded)
for where in "kept", "removed", "grown", "now_constant", recorded.every["count"][0]:
    samples.touch(where, 250)
samples.convert()

for inputs in [*flags("app.prof"), *new], [*flags("app.prof", "--link"), *through_opt(new)]:
    program = clang("app", "-Werror", *inputs)
    program.output()
    same([program.section(name).name for name in ("kept", "grown", "now_constant", "added")],
         [".data.hot", ".bss.hot", ".rodata.hot", ".data"])
    same({program.section(address).name: int.from_bytes(
        open("app", "rb").read()[address - start + offset:][:4], "little")
        for address in program.every["count"] for _, offset, start, size in program.segments
        if 0 <= address - start < size}, {".data.hot": 1, ".data.unlikely": 2})
