#!/usr/bin/env python3
"""Times hearth convert beside llvm-profgen and perf2bolt, on recordings of real runs.

The large C++ programs are Debian's Connectome Workbench, and Cppcheck, which is built here to get
frame pointers and probes. Files stay in build/converter, and take about 4 GB.
"""
import argparse
import filecmp
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from measure import BUILD, HEARTH, Command, compare, cost, hearth_flags, prepare, print_row, run
from stacks import Stacks, compressed_part, record_stacks
from yardstick import DRIVERS, Program

GIGABYTE = 1 << 30
HOME = BUILD / "converter"
OUTPUT = HOME / "out"
COUNT = HOME / "count"

PYTHON = Path("/usr/bin/python3.11d")
PYTHON_WORK = """
import ast, collections, difflib, inspect, json, re
source = inspect.getsource(difflib)
for _ in range(12):
    ast.dump(ast.parse(source)), compile(source, "difflib", "exec")
    json.loads(json.dumps([dict(a=i, b=str(i)) for i in range(5000)]))
    collections.Counter(re.findall(r"\\w+", source))
"""

WORKBENCH = Path("/usr/bin/wb_command")
PACKED, UNPACKED = (HOME / form / WORKBENCH.name for form in ("packed", "unpacked"))

CPPCHECK = Program(
    "cppcheck", 0,
    "ls $SOURCE/{lib,cli,externals/*}/*.cpp | xargs -P$(nproc) -n1 $CXX $FLAGS -w -c "
    "$(printf ' -I%s' $SOURCE/{lib,externals/*/}) && $CXX $FLAGS *.o -o app && cp -r $SOURCE/cfg .",
    package="cppcheck")
PROBES, LINES = HOME / "probes" / "app", HOME / "lines" / "app"


def record_python() -> None:
    stacks = record_stacks([PYTHON, "-c", PYTHON_WORK], PYTHON, HOME / "scratch").without_callers()
    stacks.some(3000).write_perf_data(HOME / "few.data")
    stacks.some(300).write_perf_data(HOME / "fewer.data")
    (HOME / "head").write_bytes(stacks.pipe_head())
    (HOME / "body").write_bytes(stacks.body() * (GIGABYTE // 8 // len(stacks.body()) + 1))
    stacks.write_perf_data(HOME / "python.data", GIGABYTE)


def record_workbench() -> None:
    """Its processes are given one load address, so that their samples can pass for one's."""
    work: Command = ["setarch", "-R", DRIVERS / "workbench.sh", HOME / "workbench"]
    stacks = record_stacks(work, WORKBENCH, HOME / "scratch")
    for binary in PACKED, UNPACKED:
        binary.parent.mkdir(exist_ok=True)
    # llvm-profgen cannot read a stripped binary, even with its debug file.
    debug_file = run("eu-unstrip", "-n", "-e", WORKBENCH).split()[3]
    run("eu-unstrip", WORKBENCH, debug_file, "-o", PACKED)
    run("objcopy", "--decompress-debug-sections", PACKED, UNPACKED)
    stacks.without_callers().write_perf_data(HOME / "workbench.data")


def record_cppcheck() -> None:
    """One build serves for lines too, once its probes are taken out."""
    if not LINES.exists():
        flags = [flag for flag in hearth_flags("--record") if "debug-info-for" not in flag]
        CPPCHECK.build(PROBES.parent, [*flags, "-gdwarf-4", "-fstandalone-debug",
                                       "-fpseudo-probe-for-profiling"])
        LINES.parent.mkdir(exist_ok=True)
        run("llvm-objcopy-22", "--wildcard", "--remove-section=.pseudo_probe*", PROBES, LINES)
    work: Command = [PROBES, "-q", "--enable=all", "--max-configs=1",
                     *sorted((CPPCHECK.source() / "lib").glob("check[a-i]*.cpp"))]
    stacks: Stacks = record_stacks(work, PROBES, HOME / "scratch")
    run(HEARTH, "record", "--overhead", "90", "-o", HOME / "own.data", "--", *work)
    (HOME / "own.zst").write_bytes(compressed_part(HOME / "own.data"))
    fewer = stacks.some(100_000).at_file_offsets()  # llvm-profgen takes long over contexts
    fewer.write_perf_data(HOME / "probe-contexts.data")
    replace(fewer, binary=LINES).write_perf_data(HOME / "contexts.data")
    replace(stacks, binary=LINES).without_callers().write_perf_data(HOME / "cppcheck.data")


def convert(binary: Path, *arguments: Path | str) -> Command:
    return [HEARTH, "convert", *arguments, "--binary", binary, "-o", OUTPUT]


def profgen(tool: Path | str, binary: Path, recording: Path, output: Path) -> Command:
    return [tool, "--binary", binary, "--perfdata", recording, "--format=text", "-o", output]


def print_case(title: str, binary: Path, name: str, rounds: int, *options: str) -> None:
    recording, theirs, copied = HOME / name, HOME / "llvm.txt", HOME / "hearth.txt"
    limit = compare([COUNT, recording], convert(binary, recording, *options), 5)
    llvm = compare(profgen("llvm-profgen-22", binary, recording, theirs),
                   convert(binary, recording, *options), rounds).old
    bolt = "" if options or binary == PACKED else cost([
        "/usr/lib/llvm-22/bin/perf2bolt", binary, "-p", recording, "--ignore-build-id", "-o", OUTPUT
    ])
    cost(profgen(BUILD / "bin" / "hearth-profgen", binary, recording, copied))
    if not filecmp.cmp(theirs, copied, shallow=False):
        sys.exit(f"error: {theirs} and {copied} differ")
    print_row(f"{title}: {recording.stat().st_size / 1e6:,.0f} MB, "
              f"{int(run(COUNT, recording)):,} distinct branches", limit.new, llvm, bolt,
              f"{llvm.seconds / limit.new.seconds:.0f}", f"{llvm.seconds / limit.old.seconds:.0f}")


def beside(title: str, command: Command, other_title: str, other: Command) -> None:
    found = compare(command, other, 3)
    print_row(title, found.old, f"{other_title}: {found.new}", f"{found.speed_up.median:.1f}")


def piped(gigabytes: int) -> Command:
    script = '(cat "$1"; for _ in $(seq "$3"); do cat "$2"; done) | "${@:4}"'
    return ["bash", "-c", script, "-", HOME / "head", HOME / "body", str(8 * gigabytes),
            *convert(PYTHON, "-")]


def print_scaling() -> None:
    print("\n| Input | hearth convert | Beside | Times as long |\n|---|---|---|--:|")
    own = HOME / "own.data"
    size = f"{own.stat().st_size / 1e6:.0f} MB"
    unpack: Command = ["sh", "-c", 'zstd -qt "$0" || true', HOME / "own.zst"]  # it has no end mark
    beside(f"`hearth record`'s own {size} of Cppcheck", convert(LINES, own), "`zstd -t`", unpack)
    beside("the same ten times", convert(LINES, *[own] * 10), "once", convert(LINES, own))
    paths = [shutil.copy(HOME / "fewer.data", HOME / f"fewer-{i}.data") for i in range(1000)]
    beside("1,000 recordings of 300 samples", convert(PYTHON, *paths), "one",
           convert(PYTHON, paths[0]))
    beside("10 GB through a pipe", piped(10), "1 GB", piped(1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1)
    rounds = parser.parse_args().rounds
    prepare("python3.11-dbg", "linux-perf", "bolt-22", "zstd", "elfutils",
            "connectome-workbench-dbg")
    HOME.mkdir(exist_ok=True)
    run("cc", "-O2", Path(__file__).with_name("count.c"), "-o", COUNT)
    makers: dict[str, Callable[[], None]] = {"python.data": record_python,
                                             "workbench.data": record_workbench,
                                             "cppcheck.data": record_cppcheck}
    for last_file, make in makers.items():
        if not (HOME / last_file).exists():
            make()
    print("| Recording | hearth convert | llvm-profgen | perf2bolt | Times as fast | Limit |\n"
          "|---|---|---|---|--:|--:|")
    print_case("`python3.11d`, repeated", PYTHON, "python.data", rounds)
    print_case("`python3.11d`, 3,000 samples", PYTHON, "few.data", rounds)
    print_case("Workbench", UNPACKED, "workbench.data", rounds)
    print_case("with its DWARF compressed", PACKED, "workbench.data", rounds)
    print_case("Cppcheck", LINES, "cppcheck.data", rounds)
    print_case("with contexts", LINES, "contexts.data", rounds, "--contexts")
    print_case("with contexts and probes", PROBES, "probe-contexts.data", rounds, "--contexts")
    print_scaling()


if __name__ == "__main__":
    main()
