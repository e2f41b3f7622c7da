#!/usr/bin/env python3
"""What `hearth record` costs at its defaults, and how true its profile is.

The truth is the count of every instruction in the same work, as single-stepping would give it and
as Callgrind gives it sooner. llvm-profgen turns both into profiles. Files stay in build/recorder.
"""
import argparse
import collections
import re
import subprocess
from pathlib import Path

from measure import BUILD, HEARTH, Command, compare, prepare, print_row, run
from yardstick import PACKAGES, Program, choose

TIMED_LENGTH = 5  # in trials
DEFAULT = ["duktape", "json", "toml", "pegtl", "fmt", "image", "font", "regex"]


def count_exactly(command: Command, binary: Path) -> Path:
    """Writes an unsymbolized profile in which each instruction is a range of its own."""
    log, counts = binary.with_suffix(".callgrind"), binary.with_suffix(".counts")
    run("valgrind", "--tool=callgrind", "--dump-instr=yes", "--dump-line=no", "--skip-plt=no",
        "--compress-pos=no", "--compress-strings=no", f"--callgrind-out-file={log}", *command)
    ran: collections.Counter[str] = collections.Counter()
    is_ours, lines = False, iter(log.read_text().splitlines())
    for line in lines:
        if line.startswith("ob="):
            is_ours = line == f"ob={binary}"
        elif line.startswith("calls="):
            next(lines)  # the cost of the callee
        elif line.startswith("0x") and is_ours:
            address, count = line.split()
            ran[address[2:]] += int(count)
    ranges = "".join(f"{address}-{address}:{count}\n" for address, count in ran.items())
    counts.write_text(f"{len(ran)}\n{ranges}0\n")
    return counts


def profile_of(binary: Path, flag: str, source: Path) -> Path:
    profile = source.with_suffix(".prof")
    run("llvm-profgen-22", f"--binary={binary}", f"{flag}={source}", "--use-offset=0",
        f"--output={profile}")
    return profile


def similarity(truth: Path, profile: Path) -> float:
    report = run("llvm-profdata-22", "overlap", "--sample", truth, profile)
    return float(re.findall(r"Whole program profile similarity: ([\d.]+)%", report)[0])


def measure(program: Program, folder: Path, pairs: int) -> None:
    binary, recording = folder / "app", folder / "perf.data"
    program.build(folder, ["-gdwarf-4", "-fdebug-info-for-profiling", "-no-pie"])
    counts = count_exactly(program.trial(folder), binary)
    truth = profile_of(binary, "--unsymbolized-profile", counts)

    record: Command = [HEARTH, "record", "--verbose", "-o", recording, "--"]
    report = subprocess.run([*record, *program.training(folder)], check=True, capture_output=True,
                            text=True).stderr
    full, paused, elapsed, branches, bursts = (
        float(re.findall(rf"([\d.]+) {label}", report)[0])
        for label in ("bursts? reached", "ms of pauses", r"s\n", "branches", r"bursts? \("))
    likeness = similarity(truth, profile_of(binary, "--perfdata", recording))

    # Many short runs see through noise better than a few long ones.
    plain = program.trial(folder, TIMED_LENGTH)
    slowdown = compare([*record, *plain], plain, pairs).speed_up
    print_row(program.name,
              f"{slowdown.median - 1:.1%} ({slowdown.low - 1:.1%} to {slowdown.high - 1:.1%})",
              f"{paused / 1000 / elapsed:.1%}", f"{branches / paused:,.0f}", f"{full / bursts:.0%}",
              f"{likeness:.0f}%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM", help="see yardstick.py")
    parser.add_argument("--pairs", type=int, default=15)
    args = parser.parse_args()
    programs = choose(args.names or DEFAULT)
    prepare(*PACKAGES)
    print_row("Program", "Slowdown", "Time paused", "Branches per ms of pause",
              "Bursts of full length", "Similarity")
    print_row(*["---"] * 6)
    for program in programs:
        measure(program, BUILD / "recorder" / program.name, args.pairs)


if __name__ == "__main__":
    main()
