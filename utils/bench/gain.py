#!/usr/bin/env python3
"""How much faster programs get with Hearth, with llvm-profgen and with instrumented PGO.

Each program is trained on one input, for a few seconds, and timed on another. llvm-profgen converts
the same recording as Hearth. Files are left in build/gain.
"""
import argparse
import os
import re
import statistics
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import (BUILD, HEARTH, Command, compare, hearth_flags, mean_ratio,
                     prepare, print_row, run)
from yardstick import PACKAGES, Program, choose

PLAIN, PEER, INSTRUMENTED = "plain", "llvm-profgen", "instrumented"
TIMER, ONE_ROUND, TWO_ROUNDS = "hearth-timer", "hearth", "hearth-twice"
HEAP_WAYS = {"mimalloc": ["--mimalloc"], "huge-pages": ["--huge-pages"]}
SAMPLED = [*HEAP_WAYS, "recorded", PEER, TIMER, ONE_ROUND, TWO_ROUNDS, "recorded-again"]


class Builds:
    """One program, built in each way when it is first needed."""

    def __init__(self, program: Program, lto: str | None, overhead: str = "20") -> None:
        self.program = program
        self.recorder: Command = [HEARTH, "record", "--overhead", overhead]
        self.home = BUILD / "gain" / (lto or "no-lto") / program.name
        self.common = [f"-flto={lto}"] if lto else []

    def folder(self, way: str) -> Path:
        folder = self.home / way
        if not (folder / "seconds").exists():
            print(f"Building {self.program.name}: {way}", file=sys.stderr)
            seconds = self.program.build(folder, self.common + self.flags(way))
            (folder / "seconds").write_text(str(seconds))
        return folder

    def forget(self, ways: Sequence[str]) -> None:
        for way in ways:
            (self.home / way / "seconds").unlink(missing_ok=True)

    def record(self, way: str, *recorder: str | Path) -> Path:
        recording = self.folder(way) / f"{Path(recorder[0]).name}.data"
        if not recording.exists():
            run(*recorder, "-o", recording, "--", *self.program.training(recording.parent))
        return recording

    def convert(self, way: str, recording: Path, *options: str | Path) -> list[str]:
        run(HEARTH, "convert", recording, "--binary", recording.with_name("app"), *options,
            "-o", self.home / f"{way}.prof")
        return hearth_flags(self.home / f"{way}.prof")

    def flags(self, way: str) -> list[str]:
        profile, first = self.home / f"{way}.prof", self.home / f"{ONE_ROUND}.prof"
        if way == "counting":
            return [f"-fprofile-generate={self.home / way / 'counts'}"]
        if way == "recorded":
            return hearth_flags("--record")
        if way == "recorded-again":
            self.folder(ONE_ROUND)
            return hearth_flags("--record", first)
        if way in HEAP_WAYS:
            return hearth_flags(first, *HEAP_WAYS[way])
        if way == INSTRUMENTED:
            counts = self.folder("counting") / "counts"
            run("rm", "-rf", counts)  # those of the build's own steps
            run(*self.program.training(counts.parent))
            run("llvm-profdata-22", "merge", counts, "-o", profile)
            return [f"-fprofile-use={profile}"]
        if way == PEER:
            recording = self.record("recorded", *self.recorder)
            run("llvm-profgen-22", f"--binary={recording.with_name('app')}",
                f"--perfdata={recording}", f"--output={profile}")
            return [f"-fprofile-sample-use={profile}", "-fdebug-info-for-profiling"]
        if way == TIMER:
            timer = ["perf", "record", "-N", "-e", "cpu-clock:u", "-F", "5000"]
            return self.convert(way, self.record("recorded", *timer))
        if way == ONE_ROUND:
            return self.convert(way, self.record("recorded", *self.recorder))
        if way == TWO_ROUNDS:
            return self.convert(way, self.record("recorded-again", *self.recorder),
                                "--refine", first)
        return []

    def compile_seconds(self, way: str) -> float:
        return float((self.folder(way) / "seconds").read_text())

    def text_size(self, way: str) -> int:
        sections = run("llvm-size-22", "-A", self.folder(way) / "app")
        return sum(map(int, re.findall(r"^\.text\S* +(\d+)", sections, re.MULTILINE)))

    def trials(self, ways: Sequence[str]) -> list[Command]:
        trials = [self.program.trial(self.folder(way)) for way in ways]
        if len({run(*trial) for trial in trials}) != 1:
            sys.exit(f"error: the builds in {self.home} differ in their output")
        return trials

    def instructions(self, way: str) -> int:
        folder = self.folder(way)
        run("llvm-objcopy-22", "--strip-debug", folder / "app")  # Valgrind lacks DWARF 5
        run("valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes",
            f"--cachegrind-out-file={folder}/cachegrind.%p", *self.program.trial(folder))
        counts = {path: int(re.findall(r"^summary: (\d+)", path.read_text(), re.MULTILINE)[0])
                  for path in folder.glob("cachegrind.*")}
        run("rm", *counts)
        return sum(counts.values())


def print_heading(title: str, ways: Sequence[str]) -> None:
    print()
    print_row(title, *ways)
    print_row(*["---"] * (1 + len(ways)))


def print_speed_ups(title: str, group: Sequence[Builds], ways: Sequence[str], pairs: int,
                    base: str = PLAIN) -> None:
    print_heading(title, ways)
    rows = []
    for builds in group:
        plain, *others = builds.trials([base, *ways])
        rows.append([compare(plain, other, pairs, True).speed_up for other in others])
        print_row(builds.program.name, *rows[-1])
    means = [mean_ratio(column) for column in zip(*rows)]
    print_row("geometric mean", *(f"{mean:.3f}" for mean in means))
    if ways[-1] == INSTRUMENTED:
        print_row("share of instrumented PGO's gain",
                  *(f"{(mean.median - 1) / (means[-1].median - 1):.0%}" for mean in means))


def print_ratios(title: str, group: Sequence[Builds], ways: Sequence[str],
                 measure: Callable[[Builds, str], float], base: str) -> None:
    ways = [way for way in ways if way != base]
    print_heading(f"{title}, to {base}", ways)
    rows = []
    for builds in group:
        whole = measure(builds, base)
        rows.append([measure(builds, way) / whole for way in ways])
        print_row(builds.program.name, *(f"{ratio:.3f}" for ratio in rows[-1]))
    print_row("geometric mean", *(f"{statistics.geometric_mean(c):.3f}" for c in zip(*rows)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM", help="see yardstick.py")
    parser.add_argument("--pairs", type=int, default=61)
    parser.add_argument("--instructions", action="store_true",
                        help="count instructions with Cachegrind instead of timing")
    parser.add_argument("--overhead", default="20", help="for hearth record (default: 20)")
    parser.add_argument("--lto", choices=["thin", "full"], help="build everything with LTO")
    parser.add_argument("--timer", action="store_true", help="also convert perf's timer samples")
    parser.add_argument("--twice", action="store_true", help="also record a second round")
    parser.add_argument("--keep", choices=["instrumented", "all"],
                        help="reuse the last run's plain and instrumented builds, or all builds")
    args = parser.parse_args()
    ways = [PEER, *[TIMER] * args.timer, ONE_ROUND, *[TWO_ROUNDS] * args.twice, INSTRUMENTED]
    everything = [Builds(program, args.lto, args.overhead) for program in choose(args.names)]

    prepare(*PACKAGES)
    for builds in everything:
        if args.keep != "all":
            builds.forget(SAMPLED if args.keep else [path.name for path in builds.home.glob("*/")])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda builds: [builds.folder(way) for way in [PLAIN, *ways]], everything))

    for title, is_held_out in ("Held out", True), ("Tuned on", False):
        group = [builds for builds in everything if builds.program.is_held_out == is_held_out]
        if group and args.instructions:
            print_ratios(f"{title}: instructions", group, ways, Builds.instructions, PLAIN)
        elif group:
            print_speed_ups(f"{title}: speed-up", group, ways, args.pairs)
    print_ratios("Text", everything, [PLAIN, *ways], Builds.text_size, INSTRUMENTED)
    print_ratios("Compile time", everything, [PLAIN, *ways], Builds.compile_seconds, PEER)


if __name__ == "__main__":
    main()
