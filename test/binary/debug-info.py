# REQUIRES: dwz
# RUN: python3 %s %t | FileCheck %s
"""However the DWARF is written and wherever it is kept, the profile is the same."""
import os
import shutil
import subprocess

from harness import INPUTS, hearth, load, refused, same
from recording import Binary

SOURCES = [f"{INPUTS}/../profgen/Inputs/{name}.c" for name in ("calls", "loops")]


def run(*command):
    subprocess.run(command, check=True)


def compile_with(compiler, *flags):
    """Every build has the same code and the same build ID, so one recording fits them all."""
    run(compiler, "-O2", "-g", *flags, "-c", *SOURCES)
    run(compiler, "calls.o", "loops.o", "-Wl,--build-id=0x0123456789abcdef", "-o", "app")


def profile(*arguments, binary="app"):
    hearth("convert", "perf.txt", "--binary", binary, "--format", "text", "-o", "out", *arguments)
    return load("out").decode()


def record():
    with open("perf.txt", "w") as script:
        subprocess.run(["walk-binary", "app"], stdout=script, check=True)
    expected = profile()
    assert "\nfibonacci:" in f"\n{expected}" and ": clamp:" in expected, expected
    return expected


for compiler in "gcc", "clang":
    compile_with(compiler)
    expected = record()
    for flags in ["-gdwarf-4"], ["-gdwarf64"], ["-gdwarf-4", "-gsplit-dwarf"], ["-gsplit-dwarf"]:
        compile_with(compiler, *flags)
        same(profile(), expected)
    if compiler == "gcc":
        compile_with(compiler, "-gsplit-dwarf", "-fdebug-types-section", "-include", "stdio.h",
                     "-fno-eliminate-unused-debug-types")
        same(profile(), expected)
        compile_with(compiler)
        shutil.copy("app", "twin")
        run("dwz", "-m", "common.debug", "app", "twin")
        same(profile(), expected)
        os.remove("common.debug")
        refused("perf.txt", "--binary", "app")
        # CHECK:      error: {{.*}}app: its DWARF continues in common.debug, which is missing
        # CHECK-NEXT: hint: {{.*}}dwz

# Split DWARF that stays in the object files, that is packaged, and that is lost.
compile_with("clang", "-gsplit-dwarf=single")
same(profile(), expected)
for version in "-gdwarf-4", "-gdwarf-5":
    compile_with("clang", version, "-gsplit-dwarf")
    run("llvm-dwp", "-e", "app", "-o", "app.dwp")
    os.remove("loops.dwo")
    os.remove("calls.dwo")
    same(profile(), expected)
    os.remove("app.dwp")
refused("perf.txt", "--binary", "app")
# CHECK:      error: {{.*}}app: none of its samples lies in a function with line tables
# CHECK:      warning: {{.*}}app: cannot find the split DWARF of 2 sampled units, such as calls.dwo

compile_with("clang")
shutil.copy("app", "whole")
for tool, method in ("llvm-objcopy", "zlib"), ("llvm-objcopy", "zstd"), ("objcopy", "zlib-gnu"):
    run(tool, f"--compress-debug-sections={method}", "whole", "app")
    assert load("app") != load("whole")
    same(profile(), expected)

# A stripped binary, with its debug file named, linked, and filed by build ID.
run("objcopy", "--only-keep-debug", "--compress-debug-sections", "whole", "app.debug")
run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "whole", "app")
same(profile(), expected)
build_id = Binary("whole").build_id.hex()
previous = "app.debug"
for place, arguments in [
        (".debug/app.debug", []),
        (f"root/usr/lib/debug{os.getcwd()}/app.debug", ["--sysroot", "root"]),
        (f"root/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug",
         ["--sysroot", "root"]),
        ("elsewhere/symbols", ["--debug-binary", "elsewhere/symbols"])]:
    os.renames(previous, place)
    previous = place
    same(profile(*arguments), expected)

refused("perf.txt", "--binary", "app")
# CHECK:      error: {{.*}}app: stripped
# CHECK-NEXT: hint: {{.*}}--debug-binary
refused("perf.txt", "--binary", previous)
# CHECK:      error: elsewhere/symbols: holds debug information but no code
run("clang", "-g", *SOURCES, "-Wl,--build-id", "-o", "other")
refused("perf.txt", "--binary", "app", "--debug-binary", "other")
# CHECK:      error: other: build ID is {{[0-9a-f]+}}, but that of app is 0123456789abcdef
