"""Builds programs with `hearth flags`, and says where their data ended up."""
import os
import re
import shlex
import shutil
import subprocess
from collections import namedtuple

from harness import hearth
from recording import ADDR, DATA_SRC, LOAD, Binary, Event, Recording

LINE, PAGE = 64, 4096
LTO_MODES = [], ["-flto=thin"], ["-flto"]
LINKERS = ["lld", "bfd"] + ["mold"] * bool(shutil.which("mold"))
# Before 22, LLVM lets a plugin split neither functions nor jump tables by heat.
LLVM = int(subprocess.check_output(["clang", "-dumpversion"]).split(b".")[0])

# Other linkers need LLVM's own plugin for LTO, which conda-forge's clang lacks.
HAS_GOLD_PLUGIN = os.path.exists(
    os.path.join(os.path.dirname(os.path.realpath(shutil.which("clang"))), "../lib/LLVMgold.so"))

Section = namedtuple("Section", "name type address size")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} exited with {done.returncode}:\n{done.stderr}"
    return done


def linkers_for(options, linkers=("lld", "bfd")):
    return linkers if HAS_GOLD_PLUGIN or "-flto" not in "".join(options) else ["lld"]


def flags(*arguments):
    return shlex.split(hearth("flags", *arguments)[0])


class Program(Binary):
    """`every` has each address of a name, with the suffixes that LTO adds taken off."""

    def __init__(self, path, messages=""):
        super().__init__(path)
        self.messages, self.every = messages, {}
        for line in run("llvm-nm", "-P", "-n", "--defined-only", path).stdout.splitlines():
            name, _, address, _ = line.split()
            self.every.setdefault(re.sub(r"(\.llvm)?\.\d+$", "", name), []).append(int(address, 16))
        headers = run("llvm-readelf", "-SlW", path).stdout
        self.sections = [
            Section(name, kind, int(address, 16), int(size, 16)) for name, kind, address, size in
            re.findall(r"\] (\S+) +(\S+) +([0-9a-f]{16}) \w+ (\w+) \w+ +\w*A", headers)
            if name != ".tbss"]
        self.headers = [
            (kind, int(address, 16), int(size, 16), access) for kind, address, size, access in
            re.findall(r"(LOAD|GNU_RELRO) +\w+ (\w+) \w+ \w+ (\w+) (...)", headers)]

    def address(self, where):
        if isinstance(where, int):
            return where
        if isinstance(where, bytes):
            address, = self.copies(where)
            return address
        address, = self.every[where]
        return address

    def copies(self, contents):
        """The addresses at which the loaded program has these bytes."""
        with open(self.path, "rb") as source:
            data = source.read()
        return [address + found.start() - offset
                for found in re.finditer(re.escape(contents), data)
                for _, offset, address, size in self.segments if 0 <= found.start() - offset < size
                and any(0 <= address + found.start() - offset - s.address < s.size
                        and s.type == "PROGBITS" for s in self.sections)]

    def section(self, where):
        address = self.address(where)
        return next(s for s in self.sections if 0 <= address - s.address < s.size)

    def line(self, where):
        return self.address(where) // LINE

    def is_protected(self, where):
        address = self.address(where)
        return any(0 <= address - start < size and "W" not in access
                   for _, start, size, access in self.headers)

    def output(self, *arguments):
        return run(self.path, *arguments).stdout


def clang(output, *arguments):
    return Program(output, run("clang", "-O2", *arguments, "-o", output).stderr)


def opt(*arguments, profile="app.prof"):
    plugin = next(flag for flag in flags(profile) if flag.startswith("-fpass-plugin="))
    return run("opt", f"-load-pass-plugin={plugin.split('=', 1)[1]}", "-passes=hearth",
               f"-hearth-profile={profile}", *arguments)


def through_opt(sources, *options):
    """Object files for which opt, and not clang, ran the plugin."""
    objects = [f"{os.path.basename(source)}.{i}.o" for i, source in enumerate(sources)]
    for source, output in zip(sources, objects):
        run("clang", "-O2", "-fdata-sections", *options, "-c", "-emit-llvm", source, "-o", "in.bc")
        opt("in.bc", "-o", "out.bc")
        run("llc", "-relocation-model=pic", "-data-sections", "-filetype=obj", "out.bc", "-o",
            output)
    return objects


class Samples:
    """Loads and stores of a program, as memory sampling would see them."""

    def __init__(self, program, **placing):
        self.program, self.recording = program, Recording(Event("mem", ADDR | DATA_SRC))
        self.process = self.recording.load(program, **placing)

    def touch(self, where, times, kind=LOAD, thread=None, by="main"):
        ip = by if isinstance(by, str) else self.process.bias + by
        self.process.sample(ip, times, address=self.process.bias + self.program.address(where),
                            source=kind, tid=thread)

    def convert(self, path="app.prof"):
        return hearth("convert", self.recording.write("perf.data"), "-o", path)[1]


def instruction(program, function, pattern):
    """The address of the first instruction that matches, and the one it refers to, if any."""
    listing = run("llvm-objdump", "--no-show-raw-insn", f"--disassemble-symbols={function}",
                  program.path).stdout
    found = re.search(rf"^ *(\w+):\s+{pattern}[^#\n]*(?:# (0x\w+))?", listing, re.MULTILINE)
    assert found, listing
    return int(found[1], 16), found[2] and int(found[2], 16)
