#!/usr/bin/env python3
"""How fast code that training never reached runs, beside plain -O2. The target is 0.97 or more."""
import argparse
from pathlib import Path

from measure import BUILD, HEARTH, compare, hearth_flags, prepare, print_row, run

SOURCE = Path(__file__).resolve().parent / "programs" / "unreached.c"
KERNELS = ["add_up", "count_letters", "scramble"]
FUNCTIONS, LINES = 400, 50  # over 15,000 hot lines make a working set large, to LLVM


def write_training(path: Path) -> None:
    parts = ["volatile unsigned sink;", "unsigned mix(unsigned x) { return x * 31 ^ x >> 7; }"]
    for number in range(FUNCTIONS):
        parts.append(f"__attribute__((noinline)) unsigned step{number}(unsigned x) {{")
        parts += [f"    sink = x + {number * LINES + line};" for line in range(LINES)]
        parts.append("    return x + 1;\n}")
    parts.append("unsigned train(unsigned x) {")
    parts += [f"    x = step{number}(x);" for number in range(FUNCTIONS)]
    path.write_text("\n".join([*parts, "    return x;\n}\n"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=31)
    args = parser.parse_args()
    prepare()
    folder = BUILD / "unreached"
    folder.mkdir(exist_ok=True)
    write_training(folder / "train.c")
    plain, recorded, optimised, profile = (folder / name for name in
                                           ("plain", "recorded", "optimised", "app.prof"))
    print_row("Speed-up", *KERNELS)
    print_row(*["---"] * (1 + len(KERNELS)))
    for label, lto in {"no LTO": "-fno-lto", "ThinLTO": "-flto=thin"}.items():
        compiler: list[str | Path] = ["clang-22", "-O2", "-fuse-ld=lld", lto, SOURCE,
                                      folder / "train.c"]
        run(*compiler, "-o", plain)
        run(*compiler, *hearth_flags("--record"), "-o", recorded)
        run(HEARTH, "record", "--overhead", "20", "-o", folder / "perf.data", "--", recorded,
            "train", "300000")
        run(HEARTH, "convert", folder / "perf.data", "-o", profile)
        run(*compiler, *hearth_flags(profile), "-o", optimised)
        print_row(label, *(compare([plain, kernel, "100000"], [optimised, kernel, "100000"],
                                   args.pairs).speed_up for kernel in KERNELS))


if __name__ == "__main__":
    main()
