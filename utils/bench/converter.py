#!/usr/bin/env python3
"""Times hearth convert beside llvm-profgen and perf2bolt, on recordings of python3.11d.

Needs about 3 GB in the temporary directory, and takes a few minutes.
"""
import argparse
import shutil
import tempfile
from pathlib import Path

from measure import HEARTH, Command, describe, interleave, prepare, speed_up
from stacks import PYTHON, Stacks, record_python, walk_python

GIGABYTE = 1 << 30


class Bench:
    def __init__(self, folder: Path, rounds: int) -> None:
        self.folder, self.rounds, self.output = folder, rounds, folder / "out"

    def hearth(self, *inputs: Path | str) -> Command:
        return [HEARTH, "convert", *inputs, "--binary", PYTHON, "-o", self.output]

    def profgen(self, kind: str, path: Path) -> Command:
        return ["llvm-profgen-22", "--binary", PYTHON, kind, path, "-o", self.output]

    def compare(self, title: str, path: Path, kind: str, with_bolt: bool = False) -> None:
        peers = {"llvm-profgen": self.profgen(kind, path)}
        if with_bolt:
            peers["perf2bolt"] = ["/usr/lib/llvm-22/bin/perf2bolt", PYTHON, "-p", path,
                                  "--ignore-build-id", "-o", self.output]
        ours, *theirs = interleave([self.hearth(path), *peers.values()], self.rounds)
        for name, costs in zip(peers, theirs):
            print(f"| {title} | {describe(ours)} | {name}: {describe(costs)} "
                  f"| {speed_up(costs, ours).median:.1f} |", flush=True)
        path.unlink()

    def scale(self, title: str, one: Command, many: Command, factor: str) -> None:
        small, large = interleave([one, many], self.rounds)
        print(f"| {title} | {describe(large)} | {factor}: {describe(small)} "
              f"| {speed_up(large, small).median:.1f} |", flush=True)

    def many_recordings(self, stacks: Stacks) -> None:
        paths = [self.folder / f"{number}.data" for number in range(1000)]
        Stacks(stacks.mapping, stacks.stacks[:300]).write_perf_data(paths[0])
        for path in paths[1:]:
            shutil.copy(paths[0], path)
        self.scale("1,000 recordings of 300 samples", self.hearth(paths[0]), self.hearth(*paths),
                   "one of them")

    def long_pipe(self, stacks: Stacks) -> None:
        head, body = self.folder / "head", self.folder / "body"
        samples = stacks.records()[1]
        head.write_bytes(stacks.pipe_head())
        body.write_bytes(samples * (GIGABYTE // 8 // len(samples) + 1))

        def piped(gigabytes: int) -> Command:
            script = '(cat "$1"; for _ in $(seq "$3"); do cat "$2"; done) | "${@:4}"'
            return ["bash", "-c", script, "-", head, body, str(8 * gigabytes), *self.hearth("-")]

        self.scale("10 GB through a pipe", piped(1), piped(10), "1 GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    prepare("python3.11-dbg", "linux-perf", "bolt-22")
    with tempfile.TemporaryDirectory() as name:
        bench, data = Bench(Path(name), rounds), Path(name) / "perf.data"
        real = record_python(bench.folder)
        varied = walk_python(real, 100_000)
        print("| Input | hearth convert | Peer | Times as fast |\n|---|---|---|---|")
        bench.compare(f"1 GB of perf.data, {real.distinct_branches():,} distinct branches",
                      real.write_perf_data(data, GIGABYTE), "--perfdata", with_bolt=True)
        bench.compare(f"1 GB of perf.data, {varied.distinct_branches():,} distinct branches",
                      varied.write_perf_data(data, GIGABYTE), "--perfdata")
        bench.compare("256 MB of `perf script` text", real.write_text(data, GIGABYTE // 4),
                      "--perfscript")
        few = Stacks(real.mapping, real.stacks[::max(len(real.stacks) // 3000, 1)][:3000])
        bench.compare(f"{len(few.stacks):,} samples", few.write_perf_data(data), "--perfdata")
        print("\n| Input | hearth convert | Beside | Times as long |\n|---|---|---|---|")
        bench.many_recordings(real)
        bench.long_pipe(real)


if __name__ == "__main__":
    main()
