#!/usr/bin/env python3
"""Times hearth-profgen beside llvm-profgen on context-sensitive profiles, with the default flags.

The recordings are of real runs, cut to the 32 branches that hardware keeps, and none of their
samples is repeated. Fails if the two profiles differ. Takes about ten minutes.
"""
import argparse
import filecmp
import itertools
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import BUILD, HEARTH, ROOT, Command, describe, interleave, prepare, speed_up
from stacks import DEPTH, PYTHON, WORKLOAD

DUKTAPE = Path("/usr/share/duktape")
EXAMPLE = ROOT / "utils" / "example"
ELSEWHERE = 0x7f0000000000


def build_duktape(binary: Path) -> Path:
    subprocess.run(["clang-22", "-O2", "-g", "-fpseudo-probe-for-profiling",
                    "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer", f"-I{DUKTAPE}",
                    DUKTAPE / "duktape.c", EXAMPLE / "run-js.c", "-lm", "-o", binary], check=True)
    return binary


def perf_script(recording: Path, *options: str) -> str:
    return subprocess.check_output(["perf", "script", "-i", recording, "--no-inline", *options],
                                   text=True)


def record_samples(command: Command, recording: Path) -> Iterator[str]:
    """One run, as llvm-profgen reads it. perf prints frames as file offsets, not as addresses."""
    subprocess.run([HEARTH, "record", "--call-graph", "--overhead", "90", "-o", recording, "--",
                    *command], check=True, capture_output=True)
    text = perf_script(recording, "-F", "brstack", "--show-mmap-events")
    mapping = re.search(rf"PERF_RECORD_MMAP2 .*\[(\w+)\(\w+\) @ (\w+) .*r-xp {command[0]}\n", text)
    assert mapping
    header, bias = mapping[0], int(mapping[1], 16) - int(mapping[2], 16)
    branch_stacks = (line.split() for line in text.splitlines() if "PERF_RECORD" not in line)
    call_stacks = perf_script(recording, "-F", "ip,dso").strip().split("\n\n")
    for call_stack, branches in zip(call_stacks, branch_stacks, strict=True):
        frames = (int(offset, 16) + (bias if file == str(command[0]) else ELSEWHERE)
                  for offset, file in re.findall(r"(\w+) \((.*)\)", call_stack))
        if branches:
            yield header + "".join(f"\t{frame:16x}\n" for frame in frames) + \
                f" {'  '.join(branches[:DEPTH])} \n\n"
            header = ""


def write_script(commands: Iterator[Command], samples: int, script: Path) -> Path:
    runs = (record_samples(command, script.with_suffix(".data")) for command in commands)
    with script.open("w") as out:
        out.writelines(itertools.islice(itertools.chain.from_iterable(runs), samples))
    return script


def compare(title: str, binary: Path | str, script: Path, rounds: int) -> None:
    outputs = script.with_suffix(".hearth"), script.with_suffix(".llvm")
    tools: Command = BUILD / "bin" / "hearth-profgen", "llvm-profgen-22"
    ours, theirs = interleave(
        [[tool, "--binary", binary, "--perfscript", script, "--format=text", "-o", output]
         for tool, output in zip(tools, outputs)], rounds)
    print(f"| {title}, {script.stat().st_size / 1e6:.0f} MB | {describe(ours)} "
          f"| {describe(theirs)} | {speed_up(theirs, ours).median:.1f} |", flush=True)
    if not filecmp.cmp(*outputs, shallow=False):
        sys.exit(f"error: the profiles of {binary} differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--samples", type=int, default=200_000,
                        help="of Duktape; Python, with its deep stacks, gets a quarter as many")
    args = parser.parse_args()
    prepare("python3.11-dbg", "duktape-dev", "linux-perf")
    with tempfile.TemporaryDirectory() as name:
        script, duktape = Path(name) / "perf.txt", build_duktape(Path(name) / "duktape")
        print("| Recording with call stacks | hearth-profgen | llvm-profgen | Times as fast |\n"
              "|---|---|---|---|")
        command = [str(duktape), str(EXAMPLE / "shop.js")]
        runs = ([*command, str(seed), "100"] for seed in itertools.count(1))
        write_script(runs, args.samples, script)
        compare(f"Duktape by probes, {args.samples:,} samples", duktape, script, args.rounds)
        write_script(itertools.repeat([PYTHON, "-c", WORKLOAD]), args.samples // 4, script)
        compare(f"`python3.11d` by lines, {args.samples // 4:,} samples", PYTHON, script,
                args.rounds)


if __name__ == "__main__":
    main()
