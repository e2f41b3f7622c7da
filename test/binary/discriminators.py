# RUN: python3 %s %t
"""Each unit's discriminators are read as its own compiler wrote them."""
import os
import re
import subprocess

from harness import build, convert, load, same, save
from recording import BRANCH_STACK, Event, Recording


def compile_unit(function, discriminator, *compiler, version=None):
    """The function's only NOP is one line below its name."""
    save(f"{function}.c", f"void {function}(void) {{\n"
         f'    __asm__(".loc 1 2 0 discriminator {discriminator}\\nnop\\n.loc 1 3 0");\n}}\n')
    subprocess.run([*compiler, "-O1", "-gdwarf-4", "-S", f"{function}.c"], check=True)
    assembly = load(f"{function}.s").decode()
    if version:
        assembly = re.sub(r'"(GNU C\w+) \d+', rf'"\1 {version}', assembly)
    subprocess.run([*compiler, "-c", save(f"{function}.s", assembly)], check=True)
    return f"{function}.o"


def second_lines(path):
    text = subprocess.check_output(["llvm-profdata", "merge", "--sample", "--text", path],
                                   text=True).replace("\n ", " ")
    return {line.split(":")[0]: re.findall(r" (1(?:\.\d+)?: \d+)", line)
            for line in text.splitlines()}


# To LLVM, 9 is no base and a duplication factor of 2.
units = [compile_unit("by_clang", 9, "clang"), compile_unit("by_gcc", 9, "gcc", version=12),
         compile_unit("by_gcc_split", 9, "gcc", "-gsplit-dwarf", version=12),
         compile_unit("by_gcc_16", 9 | 4 << 8 | 1 << 15, "gcc", version=16)]
app = build("app", *units)
recording = Recording(Event("branches:u", BRANCH_STACK))
process = recording.load(app)
for unit in units:
    process.call(os.path.splitext(unit)[0], 10)
convert(recording.write("perf.data"))
same(second_lines("out.prof"), {"by_clang": ["1: 20"], "by_gcc": ["1.9: 10"],
                                "by_gcc_split": ["1.9: 10"], "by_gcc_16": ["1.9: 40"]})

# llvm-profgen takes them all for LLVM's.
subprocess.run(["hearth-profgen", "--binary=app", "--output=copy.prof",
                "--perfscript=" + save("perf.txt", recording.script())], check=True)
same(second_lines("copy.prof")["by_gcc"], ["1: 20"])
