#!/usr/bin/env python3
"""Merges 1,000 profiles with hearth merge and with llvm-profdata, and checks that the sums agree.

Each profile is a random half of one invented program, with its own counts.
"""
import random
import subprocess
import tempfile
from pathlib import Path

from measure import HEARTH, Command, compare, prepare

PROFILES, DISTINCT, FUNCTIONS, ROUNDS = 1000, 50, 2000, 5
PROFDATA = "llvm-profdata-22"


def name(number: int) -> str:
    return f"_ZN7service7handler{number:08}EPKcm"


def body(shape: random.Random, counts: random.Random, depth: int) -> str:
    text = ""
    for line in range(1, shape.randint(3, 24 // depth)):
        text += f"{' ' * depth}{line}: "
        callee, kind = name(shape.randrange(FUNCTIONS)), shape.random()
        if kind < 0.15 and depth < 4:
            text += f"{callee}:{counts.randrange(10 ** 5)}\n{body(shape, counts, depth + 1)}"
        else:
            count = counts.randrange(5000)
            text += f"{count} {callee}:{count}\n" if kind < 0.3 else f"{count}\n"
    return text


def write_profiles(folder: Path) -> list[Path]:
    paths = [folder / f"{number}.prof" for number in range(PROFILES)]
    for number, path in enumerate(paths[:DISTINCT]):
        counts = random.Random(-1 - number)
        text = "".join(f"{name(i)}:{counts.randrange(10 ** 6)}:9\n"
                       f"{body(random.Random(i), counts, 1)}"
                       for i in counts.sample(range(FUNCTIONS), FUNCTIONS // 2))
        subprocess.run([HEARTH, "merge", "-", "-o", path], input=text, text=True, check=True)
    for number, path in enumerate(paths[DISTINCT:]):
        path.write_bytes(paths[number % DISTINCT].read_bytes())
    return paths


def main() -> None:
    prepare("llvm-22")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        paths, ours, theirs = write_profiles(folder), folder / "ours", folder / "theirs"
        commands: dict[str, Command] = {
            "llvm-profdata": [PROFDATA, "merge", "--sample", "--extbinary", *paths, "-o", theirs],
            "hearth, a tenth": [HEARTH, "merge", *paths[:PROFILES // 10], "-o", folder / "tenth"],
            "hearth, 1 thread": [HEARTH, "merge", "--threads=1", *paths, "-o", ours],
            "hearth": [HEARTH, "merge", *paths, "-o", ours],
        }
        peer = commands.pop("llvm-profdata")
        found = {label: compare(peer, command, ROUNDS) for label, command in commands.items()}
        sums = {subprocess.check_output([PROFDATA, "merge", "--sample", "--text", path])
                for path in (ours, theirs)}
        if len(sums) > 1:
            raise SystemExit("error: the sums differ")
        print(f"{PROFILES} profiles of {paths[0].stat().st_size / 1e3:.0f} kB "
              f"make one of {ours.stat().st_size / 1e3:.0f} kB")
        print(f"{'llvm-profdata':17} {found['hearth'].old}")
        for label, result in found.items():
            print(f"{label:17} {result.new}, speed-up {result.speed_up}")


if __name__ == "__main__":
    main()
