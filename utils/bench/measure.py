"""What the benchmarks share. Ratios of time come from `hearth compare`."""
import json
import math
import os
import shlex
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HEARTH_BUILD", ROOT / "build"))
HEARTH = BUILD / "bin" / "hearth"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


@dataclass(frozen=True)
class Ratio:
    """A median, with its confidence interval."""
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
    subprocess.run([ROOT / "utils" / "setup", *packages], check=True)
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


@dataclass(frozen=True)
class Comparison:
    speed_up: Ratio
    old: Cost
    new: Cost


def compare(old: Command, new: Command, pairs: int, on_one_core: bool = False) -> Comparison:
    """A VM's cores are slowed at different times, so a pair is more alike on one of them."""
    def cost_of(side: Any) -> Cost:
        return Cost(side["seconds"], side["cpu_seconds"], side["peak_bytes"] / 1e6)

    commands = (f"exec {shlex.join(map(str, command))}" for command in (old, new))
    pin = ["taskset", "-c", str(max(os.sched_getaffinity(0)))] * on_one_core
    result = json.loads(run(*pin, HEARTH, "compare", "--json", f"--pairs={pairs}", *commands))
    return Comparison(Ratio(result["speedup"], result["low"], result["high"]),
                      cost_of(result["a"]), cost_of(result["b"]))


def cost(command: Command) -> Cost:
    """Of one run."""
    return compare(["true"], command, 1).new


def mean_ratio(ratios: Sequence[Ratio]) -> Ratio:
    """The geometric mean. The programs' errors are independent, so they add as squares."""
    mean = statistics.geometric_mean(ratio.median for ratio in ratios)
    below = math.hypot(*(math.log(ratio.median / ratio.low) for ratio in ratios)) / len(ratios)
    above = math.hypot(*(math.log(ratio.high / ratio.median) for ratio in ratios)) / len(ratios)
    return Ratio(mean, mean / math.exp(below), mean * math.exp(above))
