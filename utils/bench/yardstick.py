"""The programs on which speed-ups are measured, and how each is built and run.

The held-out ones are for the final figures alone. A program that was once looked at to guide a
change is no longer held out.
"""
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import BUILD, ROOT, Command
from sources import unpack

PACKAGES = ["duktape-dev", "fonts-dejavu-core", "libboost-dev", "libclang-rt-22-dev", "libfmt-dev",
            "libstb-dev", "libtoml11-dev", "libvalijson-dev", "linux-perf", "nlohmann-json3-dev",
            "pkgconf", "tao-pegtl-dev", "tcl", "valgrind"]
DRIVERS = Path(__file__).resolve().parent / "programs"
EXAMPLE = ROOT / "utils" / "example"

TRAINING_SEED, TRIAL_SEED = 1, 2
TRAINING_LENGTH = 40  # in trials


def shell(script: str, folder: Path, **settings: str) -> float:
    """Returns the processor time that it took."""
    with open(folder / "log", "w") as log:
        child = subprocess.Popen(["bash", "-ec", script], cwd=folder, stdin=subprocess.DEVNULL,
                                 stdout=log, stderr=log, env=os.environ | settings)
        _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"error: `{script}` failed; see {folder / 'log'}")
    return float(usage.ru_utime + usage.ru_stime)


@dataclass(frozen=True)
class Program:
    """`recipe` makes `app` in an empty folder, from $FLAGS and the package in $SOURCE."""
    name: str
    rounds: int  # for a trial of about a tenth of a second
    recipe: str
    command: str = "{app}"  # which takes a seed and a number of rounds, and prints a checksum
    package: str = ""
    configure: str = "true"  # runs once, in the package
    is_held_out: bool = False

    def source(self) -> Path:
        folder = BUILD / "sources" / self.name
        if self.package and not (folder / "configured").exists():
            shell(f"{self.configure}; touch configured", unpack(self.package, folder),
                  CC="clang-22")
        return folder

    def build(self, folder: Path, flags: Sequence[str],
              tools: tuple[str, str, str] = ("clang-22", "clang++-22", "lld")) -> float:
        """Returns the processor time that it took."""
        cc, cxx, linker = tools
        subprocess.run(["rm", "-rf", folder], check=True)
        folder.mkdir(parents=True)
        return shell(self.recipe, folder, CC=cc, CXX=cxx, DRIVERS=str(DRIVERS),
                     SOURCE=str(self.source()),
                     FLAGS=" ".join(["-O2", f"-fuse-ld={linker}", *flags]))

    def run(self, folder: Path, seed: int, rounds: int) -> Command:
        words = [word.format(app=folder / "app", drivers=DRIVERS, example=EXAMPLE,
                             source=self.source()) for word in shlex.split(self.command)]
        return [*words, str(seed), str(rounds)]

    def training(self, folder: Path) -> Command:
        return self.run(folder, TRAINING_SEED, TRAINING_LENGTH * self.rounds)

    def trial(self, folder: Path, length: int = 1) -> Command:
        return self.run(folder, TRIAL_SEED, length * self.rounds)


def driven(name: str, rounds: int, is_held_out: bool = False) -> Program:
    """A library that is all headers."""
    driver = next(DRIVERS.glob(f"{name}.c*"))
    compiler = "$CXX" if driver.suffix == ".cpp" else "$CC"
    return Program(name, rounds, f"{compiler} $FLAGS $DRIVERS/{driver.name} -lm -o app",
                   is_held_out=is_held_out)


PROGRAMS = [
    Program("sqlite", 3, "$CC $FLAGS -I$SOURCE $SOURCE/sqlite3.c $DRIVERS/sqlite.c -lm -o app",
            package="sqlite3", configure="./configure && make sqlite3.c"),
    Program("lua", 12,
            "$CC $FLAGS -DLUA_USE_POSIX $(ls $SOURCE/src/*.c | grep -v luac.c) -lm -o app",
            "{app} {drivers}/tasks.lua", "lua5.4"),
    Program("leveldb", 3,
            "$CXX $FLAGS -DNDEBUG -DLEVELDB_PLATFORM_POSIX -fno-exceptions -fno-rtti -I$SOURCE "
            "-I$SOURCE/include $(ls $SOURCE/{db,table,util,helpers/memenv}/*.cc | "
            "grep -Ev '(_test|testutil|windows|leveldbutil|/c).cc$') $DRIVERS/leveldb.cpp -o app",
            package="leveldb"),
    Program("duktape", 15, "$CC $FLAGS -I/usr/share/duktape /usr/share/duktape/duktape.c "
            "$DRIVERS/../../example/run-js.c -lm -o app", "{app} {example}/shop.js"),
    driven("valijson", 40),
    driven("json", 120),
    driven("toml", 150),
    driven("pegtl", 320),
    driven("fmt", 500),
    driven("image", 15),
    driven("font", 60),
    Program("cpython", 8,
            "cp -a $SOURCE/. . && make python OPT='-DNDEBUG -fwrapv' CFLAGS=\"$FLAGS\" "
            "LDFLAGS=\"$FLAGS\" && mv python app",
            "env PYTHONHOME={source} PYTHONPATH={source}/Lib PYTHONHASHSEED=0 "
            "{app} -S {drivers}/tasks.py", "python3.11", "./configure --without-ensurepip",
            is_held_out=True),
    Program("redis", 30,
            "cp -a $SOURCE/. . && make -C src redis-server MALLOC=libc OPTIMIZATION= DEBUG= "
            "REDIS_CFLAGS=\"$FLAGS\" REDIS_LDFLAGS=\"$FLAGS\" && mv src/redis-server app",
            "{drivers}/redis.sh {app} {source}/redis-cli", "redis",
            "make -C src redis-cli MALLOC=libc && mv src/redis-cli . && rm src/*.o",
            is_held_out=True),
    Program("yaml", 10, "$CXX $FLAGS -DNDEBUG -I$SOURCE/include $SOURCE/src/*.cpp "
            "$DRIVERS/yaml.cpp -o app", package="yaml-cpp", is_held_out=True),
    driven("spirit", 100, is_held_out=True),
    driven("regex", 150, is_held_out=True),
]


def choose(names: Sequence[str]) -> list[Program]:
    """All of them, if none is named."""
    unknown = set(names) - {program.name for program in PROGRAMS}
    if unknown:
        sys.exit(f"error: no program is called {min(unknown)}; choose from "
                 + ", ".join(program.name for program in PROGRAMS))
    return [program for program in PROGRAMS if program.name in names or not names]
