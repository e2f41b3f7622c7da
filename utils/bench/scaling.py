#!/usr/bin/env python3
"""Checks that cost is linear: grows each dimension of the input from a large real size to ten
times that, and prints how CPU time and peak memory grow. Fails if either grows over 25 times.
"""
import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from measure import BUILD, HEARTH, ROOT, Command, Cost, cost, prepare

MOST_GROWTH = 25
INPUT = Path("input")
CONVERT: Command = [HEARTH, "convert", INPUT, "--binary", "app", "-o", "out"]
SHOW: Command = [HEARTH, "show", INPUT]
MERGE: Command = [HEARTH, "merge", INPUT, INPUT, "-o", "out"]
CODE = 0x400000

# Each shape writes an input of the given size, and says which command reads it.
Shape = Callable[[int], Command]


def write(lines: Iterable[str], path: Path = INPUT) -> None:
    path.write_text("".join(f"{line}\n" for line in lines))


def build(functions: int = 1) -> list[str]:
    """Builds app, with a variable for each function. Returns the functions' addresses."""
    write((f"int v{i}; int f{i}(void) {{ return v{i}; }}" for i in range(functions)), Path("app.c"))
    subprocess.run(["clang-22", "-g", "-static", "-nostdlib", "-fuse-ld=lld", "app.c", "-o", "app",
                    f"-Wl,-e,f0,-z,separate-code,--image-base={CODE:#x}"], check=True)
    symbols = subprocess.check_output(["llvm-nm-22", "app"], text=True).splitlines()
    return [line.split()[0].lstrip("0") for line in symbols if " T " in line]


def mapping(pid: int, start: int = CODE, size: int = 1 << 28, path: str = "app") -> str:
    return f"PERF_RECORD_MMAP2 {pid}/{pid}: [{start:#x}({size:#x}) @ 0 08:01 11 0]: r-xp /{path}"


def recording(step: Callable[[int, str], str]) -> Shape:
    def shape(size: int) -> Command:
        ip, = build()
        write([mapping(1), *(step(i, ip) for i in range(size))])
        return CONVERT
    return shape


def sample(ip: str, pid: int = 1, tid: int = 1, event: str = "cycles") -> str:
    return f"app {pid}/{tid} 1.000001: 1 {event}: {ip}"


def library(i: int) -> str:
    return mapping(1, (1 << 46) - (i << 12), 1 << 12, f"absent/lib{i}.so")


def sampled_functions(size: int) -> Command:
    write([mapping(1), *map(sample, build(size))])
    return CONVERT


def profile(step: Callable[[int], str], command: Command, head: str = "main:9:1") -> Shape:
    def shape(size: int) -> Command:
        write([head, *map(step, range(size))])
        return command
    return shape


def tables(step: Callable[[int], str], command: Command) -> Shape:
    def shape(size: int) -> Command:
        write(["main:9:1", *map(step, range(size))])
        subprocess.run([BUILD / "test/bin/tools/make-profile", INPUT, "-o", INPUT], check=True)
        return command
    return shape


def variable(i: int) -> str:
    return (f"@objects object=v{i} name=v{i} region=2 size=8\n"
            f"@placements object=v{i} address={8 * i}\n"
            f"@accesses object=v{i} size=8 kind=2 thread={i % 4} count={1000 + i % 7}\n"
            f"@pairs first=v{i} second=v{i + 1} count=500")


def thread_access(i: int) -> str:
    return ("@objects object=v name=v region=2 size=64\n@placements object=v address=64\n"
            f"@accesses object=v offset={i % 8 * 8} size=8 kind=2 thread={i} count=100")


def unsymbolized(size: int) -> Command:
    ip, = build()
    write(f"[g{i}:1 @ f0]\n 1\n {ip}-{ip}:9\n 0" for i in range(size))
    return [BUILD / "bin/hearth-profgen", "--binary=app", f"--unsymbolized-profile={INPUT}",
            "--use-offset=0", "-o", "out"]


SHAPES: dict[str, tuple[int, Shape]] = {
    "samples": (100_000, recording(lambda i, ip: sample(ip))),
    "threads": (10_000, recording(lambda i, ip: sample(ip, tid=i))),
    "processes": (10_000, recording(lambda i, ip: f"{mapping(i)}\n{sample(ip, i, i)}")),
    "mapped files": (5_000, recording(lambda i, ip: f"{library(i)}\n{sample(ip)}")),
    "mappings and forks": (2_000, recording(
        lambda i, ip: f"{library(i)}\nPERF_RECORD_FORK({i + 2}:{i + 2}):(1:1)\n"
                      + sample(ip, i + 2, i + 2))),
    "events": (400, recording(lambda i, ip: sample(ip, event=f"e{i}"))),
    "sampled functions": (2_000, sampled_functions),
    "unsymbolized contexts": (10_000, unsymbolized),
    "functions, shown": (20_000, profile(lambda i: f"f{i}:{i}:1\n 1: {i} f{i + 1}:1", SHOW)),
    "functions, merged": (20_000, profile(lambda i: f"f{i}:{i}:1\n 1: {i} f{i + 1}:1", MERGE)),
    "contexts": (20_000, profile(lambda i: f"[f{i}:1 @ g]:9:1\n 1: 9", SHOW, "[g]:9:1")),
    "lines of a function": (6_000, profile(lambda i: f" {i}: 9", MERGE)),
    "inlinees of a function": (6_000, profile(lambda i: f" {i}: g:9\n  1: 9", MERGE)),
    "virtual calls of a function": (6_000, profile(
        lambda i: f" {i}: vtables _ZTV1A:9\n {i}: g:9\n  1: 9", MERGE)),
    "targets of a call": (6_000, profile(lambda i: f" 1: 9 f{i}:9", MERGE)),
    "variables, shown": (5_000, tables(variable, SHOW)),
    "variables, placed": (5_000, tables(variable, MERGE)),
    "threads of a variable, shown": (2_000, tables(thread_access, SHOW)),
    "threads of a variable, placed": (2_000, tables(thread_access, MERGE)),
}


def least_cost(command: Command, rounds: int) -> Cost:
    return min((cost(command) for _ in range(rounds)), key=lambda spent: spent.cpu_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("shapes", nargs="*", help="all by default")
    args = parser.parse_args()
    prepare()
    worst = 0.0
    print("| Grown | To | CPU time | Growth | Memory | Growth |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in args.shapes or SHAPES:
            size, shape = SHAPES[name]
            small, large = (least_cost(shape(n), args.rounds) for n in (size, 10 * size))
            slower = large.cpu_seconds / small.cpu_seconds
            larger = large.megabytes / small.megabytes
            print(f"| {name} | {10 * size:,} | {large.cpu_seconds:.2f} s | {slower:.0f} | "
                  f"{large.megabytes:.0f} MB | {larger:.0f} |", flush=True)
            worst = max(worst, slower, larger)
        os.chdir(ROOT)
    sys.exit(worst > MOST_GROWTH)


if __name__ == "__main__":
    main()
