#!/usr/bin/env python3
"""Measures what placement does to pages, cache lines and time, and what it adds to compile time.

Each program is recorded with `hearth record`, and rebuilt with its profile twice: with the plugin
and without. The plugin's work on code is turned off, so the difference is placement's doing.
"""
import argparse
import json
import random
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measure import BUILD, HEARTH, ROOT, Command, compare, prepare

EXAMPLES = ROOT / "utils" / "example"
DUKTAPE = Path("/usr/share/duktape")


@dataclass(frozen=True)
class Program:
    build: Command
    arguments: Command = ()


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def flags(*arguments: str | Path) -> list[str]:
    return shlex.split(run(HEARTH, "flags", *arguments))


def counters(_: Path) -> Program:
    return Program([EXAMPLES / "counters.c"])


def scattered(total: int, folder: Path) -> Program:
    """One in twenty of `total` 64-byte objects in 20 files is hot. Each points to the next."""
    files, count = 20, total // 20
    hot = set(random.Random(0).sample(range(total), count))
    for file in range(files):
        numbers = range(file * total // files, (file + 1) * total // files)
        objects = "".join(
            f"__attribute__((used)) {'static ' * (i % 2)}void *object{i}[8] = {{&object{i}}};\n"
            for i in numbers)
        links = "".join(f"    *list++ = object{i};\n" for i in numbers if i in hot)
        (folder / f"part{file}.c").write_text(
            f"{objects}void ***list{file}(void ***list) {{\n{links}    return list;\n}}\n")
    # The list is on the stack, so that the hot objects are the only static data that is touched.
    (folder / "main.c").write_text(f"""
        void {', '.join(f'***list{file}(void ***)' for file in range(files))};
        int main(void) {{
            void **hot[{count}], ***end = hot;
            {' '.join(f'end = list{file}(end);' for file in range(files))}
            for (int i = 0; i < {count}; i++)
                *hot[i] = hot[(i + 777) % {count}];
            void **at = hot[0];
            for (long i = 0; i < 50000000; i++)
                at = *at;
            return !at;
        }}""")
    return Program(sorted(folder.glob("*.c")))


def duktape(_: Path) -> Program:
    return Program([f"-I{DUKTAPE}", DUKTAPE / "duktape.c", EXAMPLES / "run-js.c", "-lm"],
                   [EXAMPLES / "shop.js", "1", "30"])


PROGRAMS: dict[str, Callable[[Path], Program]] = {
    "counters": counters,
    "200-of-4000": partial(scattered, 4000),
    "2000-of-40000": partial(scattered, 40000),
    "duktape": duktape,
}


def record(binary: Path, arguments: Command) -> Path:
    recording, profile = binary.with_suffix(".data"), binary.with_suffix(".prof")
    run(HEARTH, "record", "--overhead", "20", "-o", recording, "--", binary, *arguments)
    run(HEARTH, "convert", recording, "-o", profile)
    return profile


def footprint(binary: Path, arguments: Command) -> tuple[int, int]:
    """The pages and cache lines of static data that a recording of this very build touches."""
    shown = run(HEARTH, "show", record(binary, arguments), "--json", "--view", "layout",
                "--before", binary)
    layout = json.loads(shown)["layouts"][0]
    return layout["pages"], layout["cache_lines"]


def print_program(name: str, folder: Path, rounds: int) -> None:
    program = PROGRAMS[name](folder)

    def build(output: str, options: Sequence[str]) -> Path:
        run("clang-22", "-O2", "-g", *options, *program.build, "-o", folder / output)
        return folder / output

    profile = record(build("recorded", flags("--record")), program.arguments)
    builds = [build("without", flags(profile, "--no-plugin")),
              build("with", [*flags(profile), "-mllvm", "-hearth-weights=false"])]
    (old_pages, old_lines), (pages, lines) = (footprint(b, program.arguments) for b in builds)
    old, new = ([build, *program.arguments] for build in builds)
    gain = compare(old, new, rounds).speed_up
    print(f"| {name} | {old_pages} | {pages} | {old_lines} | {lines} | {gain} |", flush=True)


def large_profile(folder: Path) -> Path:
    """50,000 touched objects, written by four threads."""
    rows = ["@runs run=1 used=1000000\n"]
    for i in range(50000):
        key = f"source{i % 500}.c:object_number_{i}"
        rows.append(f"@objects object={key} name=object_number_{i} kind=1 region=2 size=64\n"
                    f"@accesses object={key} kind=3 thread={i % 4} count={i + 2}\n")
    (folder / "large.txt").write_text("".join(rows))
    run(BUILD / "test/bin/tools/make-profile", folder / "large.txt", "-o", folder / "large.prof")
    return folder / "large.prof"


def compile_time(folder: Path, rounds: int) -> None:
    profile, plugin = large_profile(folder), BUILD / "lib" / "HearthPlugin.so"
    (folder / "empty.c").touch()
    print("\n| Source | Compile time | Added | Ratio |\n|---|---|---|---|")
    for source in folder / "empty.c", ROOT / "lib/profile/format/binary_reader.c":
        plain: list[str | Path] = [
            "clang-22", "-O2", "-c", "-D_GNU_SOURCE", f"-I{ROOT}/lib", source, "-o", folder / "a.o",
            f"-fprofile-sample-use={profile}"]
        loaded = [*plain, f"-fpass-plugin={plugin}", "-mllvm", f"-hearth-profile={profile}"]
        found = compare(loaded, plain, rounds * 3)
        print(f"| {source.name} | {found.new.seconds * 1000:.0f} ms "
              f"| {(found.old.seconds - found.new.seconds) * 1000:.1f} ms | {found.speed_up:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--only", choices=[*PROGRAMS, "compile-time"], action="append")
    args = parser.parse_args()
    prepare("duktape-dev")
    wanted = args.only or [*PROGRAMS, "compile-time"]
    programs = [name for name in wanted if name in PROGRAMS]
    if programs:
        print("| Program | Pages before | after | Lines before | after | Speed-up |")
        print("|---" * 6 + "|")
    for name in programs:
        with tempfile.TemporaryDirectory() as folder:
            print_program(name, Path(folder), args.rounds)
    if "compile-time" in wanted:
        with tempfile.TemporaryDirectory() as folder:
            compile_time(Path(folder), args.rounds)


if __name__ == "__main__":
    main()
