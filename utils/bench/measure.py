#!/usr/bin/env python3
"""Timing for noisy machines, shared by the benchmarks.

As a command, prints how many times as fast NEW is as OLD:

    measure.py [--pairs N] OLD NEW [ARGUMENT...]
"""
import argparse
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HEARTH_BUILD", ROOT / "build"))
HEARTH = BUILD / "bin" / "hearth"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass(frozen=True)
class Ratio:
    """A median, with its 95% confidence interval."""
    median: float
    low: float
    high: float

    def __format__(self, digits: str) -> str:
        digits = digits or ".2f"
        return f"{self.median:{digits}} ({self.low:{digits}} to {self.high:{digits}})"

    def __str__(self) -> str:
        return format(self)


def prepare(*packages: str) -> None:
    """Installs what is missing, and builds Hearth."""
    subprocess.run([ROOT / "utils" / "setup", "time", *packages], check=True)
    subprocess.run([ROOT / "utils" / "build", BUILD], check=True)


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stderr}error: {command[0]} exited with {done.returncode}")
    return done.stdout


def hearth_flags(*arguments: str | Path) -> list[str]:
    return shlex.split(run(HEARTH, "flags", *arguments))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def cost(command: Command) -> Cost:
    """Runs a command quietly. GNU time takes its peak memory, which would include Python's."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(["/usr/bin/time", "-f%M", "-o", peak.name, *command],
                                 stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            sys.exit(f"{errors.read()}error: {command[0]} exited with {child.returncode}")
        return Cost(seconds, usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024 / 1e6)


def interleave(commands: Sequence[Command], rounds: int) -> list[list[Cost]]:
    """Runs the commands in turn, each round in a new order, so that noise falls on all alike."""
    costs: list[list[Cost]] = [[] for _ in commands]
    order, shuffler = list(range(len(commands))), random.Random(0)
    for _ in range(rounds):
        shuffler.shuffle(order)
        for i in order:
            costs[i].append(cost(commands[i]))
    return costs


def describe(costs: Sequence[Cost]) -> str:
    """The median time, and the peak memory."""
    return f"{statistics.median(cost.seconds for cost in costs):.2f} s, " \
           f"{max(cost.megabytes for cost in costs):.0f} MB"


def mean_ratio(programs: Sequence[Sequence[float]]) -> Ratio:
    """The geometric mean of each program's median ratio. The interval is a bootstrap's."""
    def mean(pick: Callable[[Sequence[float]], Sequence[float]]) -> float:
        return statistics.geometric_mean(statistics.median(pick(ratios)) for ratios in programs)

    sampler = random.Random(0)
    means = [mean(lambda ratios: sampler.choices(ratios, k=len(ratios))) for _ in range(2000)]
    cuts = statistics.quantiles(means, n=40)
    return Ratio(mean(list), cuts[0], cuts[-1])


def median_ratio(ratios: Sequence[float]) -> Ratio:
    return mean_ratio([ratios])


def speed_up(old: Sequence[Cost], new: Sequence[Cost]) -> Ratio:
    return median_ratio([a.seconds / b.seconds for a, b in zip(old, new)])


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints how many times as fast NEW is as OLD.")
    parser.add_argument("--pairs", type=int, default=41)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("arguments", nargs="*")
    args = parser.parse_args()
    old, new = interleave([[args.old, *args.arguments], [args.new, *args.arguments]], args.pairs)
    ratio = speed_up(old, new)
    print(f"{ratio.median:.2f} times (median of {args.pairs} interleaved pairs; "
          f"95% interval {ratio.low:.2f} to {ratio.high:.2f})")


if __name__ == "__main__":
    main()
