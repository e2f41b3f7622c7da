#!/usr/bin/env python3
"""The gain with GCC, beside AutoFDO's create_gcov, and with rustc, beside its instrumented PGO.

Files are left in build/compilers.
"""
import argparse
import os
import struct
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gain import print_heading
from measure import (BUILD, HEARTH, Command, compare, hearth_flags, mean_ratio, prepare, print_row,
                     run)
from yardstick import DRIVERS, PACKAGES, Program, choose

HOME = BUILD / "compilers"
RECORD: Command = [HEARTH, "record", "--overhead", "20"]
CRATES = {"markdown": 2000, "syntax": 60}  # rounds for a trial

Trials = dict[str, list[Command]]  # by program: the plain build's first


def create_gcov(binary: Path, recording: Path, profile: Path) -> None:
    """Debian's reads no compressed recording, so it gets the ranges and branches as text."""
    counts = profile.with_suffix(".txt")
    run(BUILD / "bin" / "hearth-profgen", "--binary", binary, "--perfdata", recording,
        "--skip-symbolization", "--ignore-stack-samples", "--use-offset=0",
        "-o", counts)
    words = counts.read_text().split()
    words.insert(1 + int(words[0]), "0")  # no single addresses
    counts.write_text("\n".join(words) + "\n")
    run("create_gcov", "--profiler=text", f"--profile={counts}", f"--binary={binary}",
        "--gcov_version=2", f"--gcov={profile}")

    # It also counts the length of a name in words, where GCC 12 expects bytes.
    data, at = bytearray(profile.read_bytes()), 24
    for _ in range(struct.unpack_from("<I", data, 20)[0]):
        size = 4 * struct.unpack_from("<I", data, at)[0]
        struct.pack_into("<I", data, at, size)
        at += 4 + size
    profile.write_bytes(data)


def build_with_gcc(program: Program) -> list[Command]:
    home = HOME / program.name

    def build(way: str, *flags: str) -> Command:
        program.build(home / way, flags, ("gcc", "g++", "bfd"))
        return program.trial(home / way)

    build("recorded", *hearth_flags("--compiler=gcc", "--record"), "-gdwarf-4")
    run(*RECORD, "-o", home / "perf.data", "--", *program.training(home / "recorded"))
    create_gcov(home / "recorded" / "app", home / "perf.data", home / "autofdo.afdo")
    run(HEARTH, "convert", home / "perf.data", "--format=gcov", "-o", home / "hearth.afdo")
    return [build("plain"), build("autofdo", f"-fauto-profile={home / 'autofdo.afdo'}"),
            build("hearth", *hearth_flags("--compiler=gcc", home / "hearth.afdo"))]


def cargo(way: str, flags: Sequence[str], *options: str) -> Path:
    subprocess.run(["cargo", "build", "-q", "--release", "--offline", *options, "--config",
                    "source.crates-io.replace-with='debian'", "--config",
                    "source.debian.directory='/usr/share/cargo/registry'"],
                   cwd=HOME / "rust", check=True, env=os.environ | {
                       "RUSTFLAGS": " ".join([*flags, "--cap-lints=allow"]),
                       "CARGO_TARGET_DIR": way})
    return HOME / "rust" / way / "release"


def build_with_rustc() -> Trials:
    os.environ["RUSTC_BOOTSTRAP"] = "1"
    run("rm", "-rf", HOME / "rust")
    run("cp", "-R", DRIVERS / "rust", HOME)
    counts = HOME / "rust" / "counts"
    plain, counting = cargo("plain", []), cargo("counting", [f"-Cprofile-generate={counts}"])
    recorded = cargo("recorded", hearth_flags("--compiler=rustc", "--record"))
    trials: Trials = {}
    for name, rounds in CRATES.items():
        training, stem = ["1", str(40 * rounds)], HOME / "rust" / name
        run("rm", "-rf", counts)
        run(counting / name, *training)
        run("llvm-profdata-22", "merge", counts, "-o", f"{stem}.profdata")
        run(*RECORD, "-o", f"{stem}.data", "--", recorded / name, *training)
        run(HEARTH, "convert", f"{stem}.data", "-o", f"{stem}.prof")
        ways = {"hearth": hearth_flags("--compiler=rustc", f"{stem}.prof"),
                "instrumented": [f"-Cprofile-use={stem}.profdata"]}
        folders = [plain, *(cargo(way, flags, "--bin", name) for way, flags in ways.items())]
        trials[name] = [[folder / name, "2", str(rounds)] for folder in folders]
    return trials


def print_table(title: str, ways: Sequence[str], trials: Trials, pairs: int) -> None:
    print_heading(title, ways)
    rows = []
    for name, (plain, *others) in trials.items():
        if len({run(*trial) for trial in (plain, *others)}) != 1:
            sys.exit(f"error: the builds of {name} differ in their output")
        rows.append([compare(plain, other, pairs, True).speed_up for other in others])
        print_row(name, *rows[-1])
    print_row("geometric mean", *(f"{mean_ratio(column):.3f}" for column in zip(*rows)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=61)
    parser.add_argument("--only", choices=["gcc", "rustc"])
    args = parser.parse_args()
    prepare(*PACKAGES, "autofdo", "librust-pulldown-cmark-dev", "librust-syn-dev")
    HOME.mkdir(exist_ok=True)
    if args.only != "rustc":
        programs = choose(["lua", "duktape", "json"])
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            trials = dict(zip((each.name for each in programs), pool.map(build_with_gcc, programs)))
        print_table("GCC", ["create_gcov", "hearth"], trials, args.pairs)
    if args.only != "gcc":
        print_table("rustc", ["hearth", "instrumented"], build_with_rustc(), args.pairs)


if __name__ == "__main__":
    main()
