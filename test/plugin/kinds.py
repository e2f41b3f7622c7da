# RUN: python3 %s %t %S/Inputs/kinds.cpp
"""Every kind of static data is placed, whether or not it has a symbol."""
import sys

from harness import same
from placement import LLVM, LTO_MODES, Samples, clang, flags, instruction, linkers_for, through_opt

source = sys.argv[2], "-lstdc++"
LOOKUP_TABLE = bytes.fromhex("eeffc041eeffc042")
HOT = {"global": ".data.hot", "_ZL11file_static": ".bss.hot", "inline_variable": ".data.hot",
       "_Z17template_variableIlE": ".bss.hot", "_ZZ15function_staticE5count": ".bss.hot",
       b"a hot literal": ".rodata.hot", b"made into puts": ".rodata.hot"}
COLD = {"cold_global": ".data.unlikely", "_ZL11cold_static": ".bss.unlikely"}


def check(program):
    same(program.output(), recorded.output())
    same({where: program.section(where).name for where in HOT | COLD}, HOT | COLD)
    same(program.section(LOOKUP_TABLE).name, ".rodata.hot")
    relative_table = instruction(program, "name_of", "leaq")[1]
    assert LLVM == 19 or program.section(relative_table).name == ".rodata.hot"
    assert program.section(b"a quiet literal").name != ".rodata.hot"
    assert program.address("_ZTV4Cold") < program.address("_ZTV3Hot")
    assert recorded.address("_ZTV4Cold") > recorded.address("_ZTV3Hot")


for recorded_lto in LTO_MODES:
    recorded = clang("recorded", *recorded_lto, *flags("--record"), *source)
    samples = Samples(recorded)
    for where in *HOT, "_ZTV3Hot":
        samples.touch(where, 150)
    samples.touch(LOOKUP_TABLE, 100, by=instruction(recorded, "look_up", r"movl\s+\(")[0])
    samples.touch(instruction(recorded, "name_of", "leaq")[1], 100,
                  by=instruction(recorded, "name_of", r"mov(?:sl)?q\s+\(")[0])
    samples.convert()
    check(clang("app", *flags("app.prof"), *source))

check(clang("app", *flags("app.prof", "--link"), *through_opt(source[:1]), "-lstdc++"))

for lto in LTO_MODES[1:]:
    for linker in linkers_for(lto):
        program = clang("app", *lto, *flags("app.prof", "--linker", linker), *source)
        same({where: program.section(where).name for where in HOT | COLD}, HOT | COLD)
        assert linker != "lld" or program.section(LOOKUP_TABLE).name == ".rodata.hot"
