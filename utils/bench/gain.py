#!/usr/bin/env python3
"""How much faster programs get with Hearth, with llvm-profgen and with instrumented PGO.

Each program is trained on one input and timed on another. Hearth runs at its defaults, and
llvm-profgen converts the same recording. Files are left in build/gain.
"""
import argparse
import os
import re
import statistics
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measure import (BUILD, HEARTH, ROOT, Command, hearth_flags, interleave, prepare, print_row,
                     run, speed_up)

PACKAGES = ["duktape-dev", "fonts-dejavu-core", "libclang-rt-22-dev", "libfmt-dev", "libstb-dev",
            "libtoml11-dev", "linux-perf", "nlohmann-json3-dev", "tao-pegtl-dev", "valgrind"]
SOURCES = Path(__file__).resolve().parent / "programs"
EXAMPLE = ROOT / "utils" / "example"
DUKTAPE = Path("/usr/share/duktape")

TRAINING_SEED, TRIAL_SEED = 1, 2
TRAINING_LENGTH = 40  # in trials
TIMER = "hearth-timer"
BUILDS = ["plain", "llvm-profgen", TIMER, "hearth", "instrumented"]


@dataclass(frozen=True)
class Program:
    name: str
    sources: Sequence[Path]
    rounds: int  # for a trial of about a tenth of a second
    arguments: Sequence[Path] = ()

    def compiler(self) -> Command:
        driver = "clang++-22" if self.sources[0].suffix == ".cpp" else "clang-22"
        return [driver, "-O2", f"-I{DUKTAPE}", *self.sources, "-lm"]

    def training(self, binary: Path) -> Command:
        return [binary, *self.arguments, str(TRAINING_SEED), str(TRAINING_LENGTH * self.rounds)]

    def trial(self, binary: Path) -> Command:
        return [binary, *self.arguments, str(TRIAL_SEED), str(self.rounds)]


PROGRAMS = [
    Program("duktape", [DUKTAPE / "duktape.c", EXAMPLE / "run-js.c"], 15, [EXAMPLE / "shop.js"]),
    Program("json", [SOURCES / "json.cpp"], 120),
    Program("toml", [SOURCES / "toml.cpp"], 150),
    Program("pegtl", [SOURCES / "pegtl.cpp"], 320),
    Program("fmt", [SOURCES / "fmt.cpp"], 500),
    Program("image", [SOURCES / "image.c"], 15),
    Program("font", [SOURCES / "font.c"], 60),
    Program("regex", [SOURCES / "regex.cpp"], 150),
]


def build_all_ways(program: Program, folder: Path, common: Sequence[str], timer: bool) -> None:
    def build(flags_by_name: dict[str, list[str]]) -> None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda name: run(*program.compiler(), "-fuse-ld=lld", *common,
                                           *flags_by_name[name], "-o", folder / name),
                          flags_by_name))

    def convert(recording: Path) -> list[str]:
        run(HEARTH, "convert", recording, "-o", recording.with_suffix(".prof"))
        return hearth_flags(recording.with_suffix(".prof"))

    build({"plain": [], "counting": ["-fprofile-generate"], "recorded": hearth_flags("--record")})
    training = program.training(folder / "recorded")
    flags: dict[str, list[str]] = {}

    if timer:
        run("perf", "record", "-N", "-e", "cpu-clock:u", "-F", "5000", "-o", folder / "timer.data",
            *training)
        flags[TIMER] = convert(folder / "timer.data")

    recording, theirs = folder / "hearth.data", folder / "profgen.prof"
    run(HEARTH, "record", "-o", recording, "--", *training)
    flags["hearth"] = convert(recording)
    run("llvm-profgen-22", f"--binary={training[0]}", f"--perfdata={recording}",
        f"--output={theirs}")
    flags["llvm-profgen"] = [f"-fprofile-sample-use={theirs}", "-fdebug-info-for-profiling"]

    raw, counts = folder / "counts.profraw", folder / "counts.profdata"
    run("env", f"LLVM_PROFILE_FILE={raw}", *program.training(folder / "counting"))
    run("llvm-profdata-22", "merge", raw, "-o", counts)
    flags["instrumented"] = [f"-fprofile-use={counts}"]
    build(flags)


def count_instructions(command: Command, folder: Path) -> int:
    counts = folder / "cachegrind.out"
    run("valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}",
        *command)
    return int(re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[0])


def compare(program: Program, folder: Path, builds: Sequence[str], pairs: int) -> list[float]:
    """Prints and returns each build's gain over -O2: in time, or without pairs in work."""
    trials = [program.trial(folder / name) for name in builds]
    if len({run(*trial) for trial in trials}) != 1:
        sys.exit(f"error: the builds in {folder} differ in their output")
    if not pairs:
        before, *after = (count_instructions(trial, folder) for trial in trials)
        print_row(program.name, *(f"{before / count:.3f}" for count in after))
        return [before / count for count in after]
    plain, *others = interleave(trials, pairs)
    ratios = [speed_up(plain, other) for other in others]
    print_row(program.name, *ratios)
    return [ratio.median for ratio in ratios]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM",
                        help=", ".join(program.name for program in PROGRAMS))
    parser.add_argument("--pairs", type=int, default=61)
    parser.add_argument("--instructions", action="store_true",
                        help="count instructions with Cachegrind instead of timing")
    parser.add_argument("--lto", choices=["thin", "full"], help="build everything with LTO")
    parser.add_argument("--timer", action="store_true", help="also convert perf's timer samples")
    parser.add_argument("--no-build", action="store_true", help="measure the last run's builds")
    args = parser.parse_args()
    programs = [program for program in PROGRAMS if program.name in args.names or not args.names]
    if len(programs) < len(set(args.names)):
        parser.error("no such program")

    folders = [BUILD / "gain" / (args.lto or "no-lto") / program.name for program in programs]
    if not args.no_build:
        prepare(*PACKAGES)
        for program, folder in zip(programs, folders):
            print(f"Building {program.name}", file=sys.stderr)
            folder.mkdir(parents=True, exist_ok=True)
            build_all_ways(program, folder, [f"-flto={args.lto}"] if args.lto else [], args.timer)

    builds = [name for name in BUILDS if name != TIMER or args.timer]
    print_row("Fewer instructions" if args.instructions else "Speed-up", *builds[1:])
    print_row(*["---"] * len(builds))
    gains = [compare(program, folder, builds, 0 if args.instructions else args.pairs)
             for program, folder in zip(programs, folders)]
    means = [statistics.geometric_mean(column) for column in zip(*gains)]
    print_row("geometric mean", *(f"{mean:.3f}" for mean in means))
    print_row("share of instrumented PGO's gain",
              *(f"{(mean - 1) / (means[-1] - 1):.0%}" for mean in means))


if __name__ == "__main__":
    main()
