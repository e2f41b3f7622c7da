#!/usr/bin/env python3
"""Whether real projects build with `hearth flags`, still pass their tests, and get their profile.

Each is built plainly, for recording, and with its profile, in every case by putting the flags in
CFLAGS, CXXFLAGS and LDFLAGS. Files stay in build/projects.
"""
import argparse
import json
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import BUILD, HEARTH, hearth_flags, prepare, print_row, run
from sources import unpack

WORK = Path(__file__).resolve().parent / "workloads"
CMAKE = "cmake -S . -B out -G Ninja -DCMAKE_BUILD_TYPE=None"


@dataclass(frozen=True)
class Project:
    """The commands are for the shell, in the project's folder."""
    package: str
    kind: str
    build: str
    binary: str
    workload: str
    test: str
    passed: str  # finds the name of each test that passes in the output of `test`
    flags: str = ""
    packages: Sequence[str] = ()


PROJECTS = [
    Project("libpng1.6", "autotools, libtool, shared",
            "./configure --disable-static && make && make pngvalid", ".libs/libpng16.so",
            "./pngvalid --standard --transform", "make check", r"^PASS: (.*)"),
    Project("libzstd", "Meson, assembly, shared",
            "meson setup out build/meson --buildtype=plain -Dbin_tests=true && ninja -C out",
            "out/lib/libzstd.so", "out/programs/zstd -b1 -e9 -i1 $(ls lib/*/*.c)",
            "meson test -C out test-fuzzer test-zstream-1 test-decodecorpus test-poolTests "
            "test-invalidDictionaries test-legacy -t 10", r"^ *\d+/\d+ (.*?) +OK",
            packages=["meson"]),
    Project("leveldb", "CMake, C++, ThinLTO",  # its release lacks these two, which Debian has
            "mkdir -p third_party/{googletest,benchmark} && "
            "printf '%s\\n' 'find_package(GTest)' 'add_library(gtest INTERFACE)' "
            "'add_library(gmock INTERFACE)' 'target_link_libraries(gtest INTERFACE GTest::gtest)' "
            "'target_link_libraries(gmock INTERFACE GTest::gmock)' "
            ">third_party/googletest/CMakeLists.txt && "
            "echo 'add_library(benchmark INTERFACE)\n"
            "target_link_libraries(benchmark INTERFACE -lbenchmark)' "
            ">third_party/benchmark/CMakeLists.txt && "
            "sed -i '/set_property(TARGET g/,+1d; s/CXX_STANDARD 11/CXX_STANDARD 14/' "
            f"CMakeLists.txt && {CMAKE} && ninja -C out",
            "out/db_bench", "out/db_bench --db=bench.db --num=400000",
            "ctest --test-dir out -j2", r"Test +#\d+: (\S+) .*Passed", "-flto=thin",
            ["libbenchmark-dev", "libgmock-dev"]),
    Project("redis", "make, C", "make -C src MALLOC=libc", "src/redis-server",
            f"{WORK / 'redis.sh'} src",
            "TERM=dumb ./runtest --clients 4 --dont-clean --durable $(for unit in type/string "
            "type/incr type/list type/set type/zset type/hash type/stream keyspace expire multi "
            "scripting sort scan bitops geo hyperloglog dump pubsub; do "
            "echo --single unit/$unit; done)", r"^\[ok\]: (.*?)(?: \(\d+ ms\))?$",
            packages=["pkgconf", "tcl"]),
    Project("sqlite3", "autotools, old libtool", "./configure && make sqlite3 libsqlite3.la",
            "sqlite3", f"./sqlite3 :memory: <{WORK / 'shop.sql'}",
            "make testfixture && ./testfixture test/veryquick.test --verbose=1",
            r"^(\S+)\.\.\. Ok$", packages=["tcl-dev"]),
    Project("python3.11", "autotools, make, modules", "./configure --without-ensurepip && make",
            "python", "./python -m test --pgo test_json test_re test_set test_decimal test_bytes",
            "./python -m test -j2 $(cat " + str(WORK / "python-tests") + ")",
            r"\] (test_\w+) passed", packages=["libffi-dev"]),
]


def shell(script: str, folder: Path, flags: Sequence[str] = ()) -> tuple[bool, str]:
    """Runs on a network of its own, and keeps the output in the folder's log."""
    words = shlex.join(flags)
    settings = [f"{name}={words}" for name in ("CFLAGS", "CXXFLAGS", "LDFLAGS")]
    done = subprocess.run(
        ["unshare", "--map-root-user", "--net", "env", "CC=clang-22", "CXX=clang++-22",
         "MAKEFLAGS=-j2", *settings, "bash", "-c", f"ip link set lo up && {script}"],
        cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        text=True, errors="replace")
    with open(folder.with_suffix(".log"), "a") as log:
        log.write(done.stdout)
    return done.returncode == 0, done.stdout


def must(script: str, folder: Path, flags: Sequence[str] = ()) -> None:
    if not shell(script, folder, flags)[0]:
        sys.exit(f"error: `{script}` failed; see {folder.with_suffix('.log')}")


def build_and_test(project: Project, folder: Path, flags: Sequence[str]) -> set[str]:
    must(project.build, unpack(project.package, folder), flags)
    return set(re.findall(project.passed, shell(project.test, folder, flags)[1], re.MULTILINE))


def measure(project: Project) -> bool:
    """The plain build's results and the profile are kept from the last run."""
    home = BUILD / "projects" / project.package
    common = ["-O2", *project.flags.split()]
    results, profile = home / "plain.json", home / "app.prof"
    if not results.exists():
        linker = ["-Qunused-arguments", "-fuse-ld=lld"] if project.flags else []
        passed = build_and_test(project, home / "plain", [*common, "-g", *linker])
        results.write_text(json.dumps(sorted(passed)))
    if not profile.exists():
        folder = unpack(project.package, home / "recorded")
        must(project.build, folder, common + hearth_flags("--record"))
        must(f"{HEARTH} record --overhead 10 -- sh -c {shlex.quote(project.workload)}", folder)
        must(f"{HEARTH} convert perf.data --binary {project.binary} -o {profile}", folder)
    expected = set(json.loads(results.read_text()))
    failed = expected - build_and_test(project, home / "optimised", common + hearth_flags(profile))
    staleness = json.loads(run(HEARTH, "show", profile, "--json", "--view", "staleness", "--binary",
                               home / "optimised" / project.binary))["staleness"]
    print_row(project.package, project.kind, f"{len(expected):,}",
              ", ".join(sorted(failed)[:5]) or "none", f"{staleness['applied']['share']:.1%}")
    return bool(expected) and not failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROJECT",
                        help=", ".join(project.package for project in PROJECTS))
    names = parser.parse_args().names
    projects = [project for project in PROJECTS if project.package in names or not names]
    if len(projects) < len(set(names)):
        parser.error("no such project")
    prepare("iproute2", *(package for project in projects for package in project.packages))
    print_row("Project", "Build", "Tests that pass plainly", "Of those, failing", "Profile applied")
    print_row(*["---"] * 5)
    sys.exit(not all([measure(project) for project in projects]))


if __name__ == "__main__":
    main()
