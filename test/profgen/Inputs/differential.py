"""Compares hearth-profgen with llvm-profgen on seeded recordings and seeded choices of flags.

usage: differential.py FOLDER [--seeds N] [--first-seed N] [--samples N] BUILD...

A BUILD is a name from BUILDS, "all", or the path of a binary.
"""
import argparse
import difflib
import os
import random
import re
import shlex
import subprocess
import sys
import zlib

from reshape import reshape

HERE = os.path.dirname(os.path.abspath(__file__))
LINES = "-O2 -g -fdebug-info-for-profiling"
PROBES = "-O2 -g -fpseudo-probe-for-profiling"
FREESTANDING = "-nostdlib -fuse-ld=lld -Wl,-e,main,--unresolved-symbols=ignore-all"
AARCH64 = f"--target=aarch64-linux-gnu -mno-outline-atomics {FREESTANDING}"
BUILDS = {
    "c": f"clang {LINES} -fuse-ld=lld",
    "c-O0": "clang -O0 -g -no-pie",
    "c-gcc": "gcc -O2 -g",
    "c-flow": f"clang {LINES} -mllvm -enable-fs-discriminator -funique-internal-linkage-names",
    "c-sections": f"clang {LINES} -fbasic-block-sections=all -fuse-ld=lld",
    "c-split": f"clang {LINES} -gsplit-dwarf -fsplit-dwarf-inlining -gdwarf-4",
    "c-probes": f"clang {PROBES} -fuse-ld=lld",
    "c-probes-flow": f"clang {PROBES} -mllvm -enable-fs-discriminator",
    "c-probes-thin": f"clang {PROBES} -flto=thin -fuse-ld=lld",
    "c-probes-no-dwarf": "clang -O2 -fpseudo-probe-for-profiling -fuse-ld=lld",
    "c-probes-14": f"clang-14 {PROBES} -no-pie",
    "c-aarch64": f"clang {LINES} {AARCH64}",
    "c-probes-aarch64": f"clang {PROBES} {AARCH64}",
    "c-i386": f"clang {LINES} -m32 {FREESTANDING}",
    "c++": f"clang++ {LINES} -fuse-ld=lld",
    "c++-bfd": f"clang++ {LINES} -fuse-ld=bfd",
    "c++-section-symbols": f"clang++ {LINES} -fuse-ld=bfd -Wl,-z,ibtplt,--emit-relocs",
    "c++-lines-only": "clang++ -O1 -gline-tables-only -gdwarf-4",
    "c++-gcc": "g++ -O2 -g",
    "c++-folded": f"clang++ {LINES} -ffunction-sections -fuse-ld=lld -Wl,--icf=all",
    "c++-probes": f"clang++ {PROBES} -fuse-ld=lld",
    "c++-probes-bfd": f"clang++ {PROBES} -fuse-ld=bfd",
    "coroutines": f"clang++ {LINES} -std=c++20",
    "coroutines-probes": f"clang++ {PROBES} -std=c++20",
    "coroutines-probes-14": f"clang++-14 {PROBES} -std=c++20",
}

# Each flag is given with its chance, and one of its values.
FLAGS = [
    (0.3, "--trim-cold-profile", ["1"]),
    (0.3, "--profile-summary-cold-count", ["0", "3", "200"]),
    (0.3, "--profile-summary-hot-count", ["0", "10", "300"]),
    (0.1, "--profile-summary-cutoff-hot", ["500000", "999000"]),
    (0.1, "--profile-summary-cutoff-cold", ["900000", "990000"]),
    (0.2, "--update-total-samples", ["true"]),
    (0.2, "--fill-zero-for-all-funcs", ["1"]),
    (0.1, "--use-dwarf-correlation", ["1"]),
    (0.1, "--load-function-from-symbol", ["0"]),
    (0.1, "--mark-all-context-preinlined", ["1"]),
    (0.3, "--show-density", ["1"]),
    (0.2, "--show-mmap-events", ["1"]),
    (0.1, "--profile-density-cutoff-hot", ["500000"]),
    (0.15, "--skip-symbolization", ["1"]),
    (0.2, "--format", ["extbinary"]),
    (0.3, "--use-md5", ["1"]),
    (0.3, "--populate-profile-symbol-list", ["1"]),
    (0.3, "--extbinary-write-vtable-type-prof", ["1"]),
    (0.3, "--use-offset", ["0"]),
    (0.3, "--use-first-loadable-segment-as-base", ["1"]),
]
CONTEXT_FLAGS = [
    (0.1, "--ignore-stack-samples", ["1"]),
    (0.4, "--csspgo-preinliner", ["0"]),
    (0.4, "--gen-cs-nested-profile", ["false"]),
    (0.2, "--generate-merged-base-profiles", ["1"]),
    (0.3, "--csprof-merge-cold-context", ["0", "1"]),
    (0.3, "--csprof-max-cold-context-depth", ["2", "3"]),
    (0.15, "--csprof-max-context-depth", ["0", "1", "4"]),
    (0.15, "--csprof-max-unsymbolized-context-depth", ["0", "2"]),
    (0.2, "--compress-recursion", ["0", "1", "2"]),
    (0.2, "--infer-missing-frames", ["0"]),
    (0.1, "--max-search-depth", ["0", "1"]),
    (0.2, "--use-context-cost-for-preinliner", ["0"]),
    (0.1, "--csspgo-replay-preinline", ["1"]),
    (0.1, "--sort-profiled-scc-member", ["0"]),
    (0.1, "--csspgo-preinliner-multiplier-for-previous-inlining", ["0", "1"]),
    (0.3, "--sample-profile-hot-inline-threshold", ["0", "1", "10"]),
    (0.2, "--sample-profile-cold-inline-threshold", ["10", "3000"]),
    (0.2, "--sample-profile-inline-growth-limit", ["1", "100"]),
    (0.1, "--sample-profile-inline-limit-min", ["0", "2000"]),
    (0.1, "--sample-profile-inline-limit-max", ["300"]),
]
RAW_CONTEXTS = {"--csspgo-preinliner": "0", "--gen-cs-nested-profile": "0",
                "--csprof-merge-cold-context": "0", "--trim-cold-profile": "0"}


def build(name, folder):
    if name not in BUILDS:
        return os.path.abspath(name)
    binary = os.path.join(folder, name)
    command = BUILDS[name].split()
    if name.startswith("c++"):
        subprocess.run([*command, "-w", "-c", "-DSECOND", f"{HERE}/shapes.cpp",
                        "-o", f"{binary}.o"], check=True)
        sources = [f"{HERE}/shapes.cpp", f"{binary}.o"]
    elif name.startswith("coroutines"):
        sources = [f"{HERE}/coroutines.cpp"]
    else:
        sources = [f"{HERE}/calls.c", f"{HERE}/loops.c"]
    subprocess.run([*command, *sources, "-o", binary], check=True, cwd=folder)
    return binary


def is_position_independent(binary):
    with open(binary, "rb") as elf:
        return elf.read(17)[-1] == 3


def choose_flags(rng, name, has_stacks, has_probes):
    flags = {flag: rng.choice(values) for chance, flag, values in FLAGS + CONTEXT_FLAGS * has_stacks
             if rng.random() < chance}
    if "no-dwarf" in name:
        flags.pop("--use-dwarf-correlation", None)
        flags.pop("--load-function-from-symbol", None)
    if not has_probes or "--use-dwarf-correlation" in flags:
        # Inlined and called copies then share a context, and llvm-profgen's mark is left to chance.
        flags.pop("--csprof-max-context-depth", None)
    return flags


def describe_extbinary(path, has_symbols):
    """The bytes, but LLVM's order of metadata is left to chance, and only Hearth flags unique MD5
    names. With either, all that a reader sees."""
    def profdata(*arguments):
        return subprocess.run(["llvm-profdata", *arguments, "--sample", path], check=True,
                              capture_output=True, text=True).stdout

    sections = profdata("show", "--show-sec-info-only")
    if not re.search("md5|probe|attr", sections):
        with open(path, "rb") as written:
            sections += f"{zlib.crc32(written.read())}\n"
    return (sections.replace("md5,uniq", "md5") +
            profdata("show", "--function=none", "--detailed-summary",
                     *["--show-prof-sym-list"] * has_symbols) +
            profdata("merge", "--text")).splitlines(keepends=True)


def run_tool(tool, arguments, output):
    """What the tool printed and wrote, or None if it crashed or hung."""
    try:
        run = subprocess.run([tool, *arguments, "-o", output], capture_output=True, text=True,
                             timeout=60)
    except subprocess.TimeoutExpired:
        return None
    if run.returncode < 0:
        return None
    if run.returncode:
        return [f"{tool} failed\n", run.stderr]
    if "--format=extbinary" in arguments and "--skip-symbolization=1" not in arguments:
        has_symbols = "--populate-profile-symbol-list=1" in arguments
        return [run.stdout, *describe_extbinary(output, has_symbols)]
    with open(output, newline="") as written:
        return [run.stdout, *written]


def is_empty_profile(path):
    """Hearth refuses to write one."""
    return not os.path.getsize(path) or not subprocess.check_output(
        ["llvm-profdata", "merge", "--sample", "--text", path])


def agree(flags, output):
    """Prints any difference. None if llvm-profgen crashes or hangs, as recursion can make it."""
    arguments = [f"{flag}={value}" for flag, value in flags.items()]
    expected = run_tool("llvm-profgen", arguments, f"{output}.llvm")
    found = run_tool("hearth-profgen", arguments, f"{output}.hearth")
    if expected is None and found is not None:
        return None
    found_nothing = found and re.search("none of the counts|can be used", found[-1])
    if found_nothing and "--skip-symbolization" not in flags and is_empty_profile(f"{output}.llvm"):
        return True
    if expected != found or found is None:
        print("differs:", shlex.join(arguments))
        lines = difflib.unified_diff(expected or [], found or ["crashed\n"], "llvm", "hearth")
        sys.stdout.writelines(list(lines)[:30])
        return False
    return True


def take_detour(rng, flags, stem, reads_own_contexts):
    """Now and then, has llvm-profgen do half of the work first."""
    choice = rng.random()
    if not reads_own_contexts and choice < 0.5:
        return
    if choice < 0.15:
        half, flag = {**flags, "--skip-symbolization": "1"}, "--unsymbolized-profile"
    elif choice > 0.85:
        half, flag = {**flags, **RAW_CONTEXTS}, "--llvm-sample-profile"
    else:
        return
    subprocess.run(["llvm-profgen", *(f"{k}={v}" for k, v in half.items()), "-o", f"{stem}.half"],
                   check=True, capture_output=True)
    del flags["--perfscript"]
    flags[flag] = f"{stem}.half"


def compare(name, binary, seed, options):
    """Seed 0 is flat and seed 1 has contexts, both with the default flags."""
    rng = random.Random(f"{os.path.basename(name)} {seed}")
    stem = os.path.join(options.folder, f"{os.path.basename(name)}.{seed}")
    has_stacks, has_probes = seed % 3 != 0, "probes" in name
    flags = {"--binary": binary, "--perfscript": f"{stem}.script", "--format": "text"}
    flags |= choose_flags(rng, name, has_stacks, has_probes) if seed > 1 else {}
    symbolizes = "--skip-symbolization" not in flags
    has_vtables = "c++" in name and symbolizes and not has_stacks and not has_probes
    script = subprocess.check_output(
        ["walk-binary", binary, f"--seed={seed}", f"--samples={options.samples}",
         f"--noise={rng.choice([0, 0, 2])}", *["--stacks"] * has_stacks,
         *[f"--accesses={stem}.accesses"] * has_vtables], text=True)
    if seed > 1 and seed % 2:
        script = reshape(rng, script, needs_mappings=is_position_independent(binary))
    with open(f"{stem}.script", "w") as out:
        out.write(script)
    if has_vtables:
        flags["--data-access-perftrace"] = f"{stem}.accesses"
    elif symbolizes and seed > 1 and not (has_stacks and "c++-gcc" in name):
        # llvm-profgen misreads contexts of addresses, and those with the colons of GCC's names.
        take_detour(rng, flags, stem, not (has_stacks and has_probes))
    return agree(flags, stem)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder")
    parser.add_argument("builds", nargs="+")
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--samples", type=int, default=100)
    options = parser.parse_args()
    options.folder = os.path.abspath(options.folder)
    os.makedirs(options.folder, exist_ok=True)
    results = []
    for name in BUILDS if options.builds == ["all"] else options.builds:
        binary = build(name, options.folder)
        results += [compare(name, binary, options.first_seed + i, options)
                    for i in range(options.seeds)]
    print(f"{results.count(True)} identical, {results.count(False)} different, "
          f"{results.count(None)} crashed llvm-profgen")
    return False in results or True not in results


if __name__ == "__main__":
    sys.exit(main())
