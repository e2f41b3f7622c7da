# UNSUPPORTED: sanitized
# RUN: python3 %s %t | FileCheck %s
"""Input past a limit of docs/limits.md is refused in little memory and time. Input at it works."""
import resource
import struct
import subprocess

from harness import build, hearth, load, save, show
from recording import COMPRESSED, Event, Recording

MEMORY, SECONDS = 200 << 20, 10


def capped(*arguments, memory=MEMORY, status=1):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    done = subprocess.run(arguments, preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == status, done
    print(done.stderr * status, end="")
    return done.stdout


def convert(path, **options):
    capped("hearth", "convert", "--threads=1", "--binary=app", path, "-o", "out.prof", **options)


def sparse(path, head, size=3 << 30):
    with open(save(path, head), "r+b") as file:
        file.truncate(size)
    return path


def inlined(depth):
    return "main:1:1\n" + "".join(f"{' ' * (level + 1)}1: f:1\n" for level in range(depth))


def context(depth):
    return "[" + "f:1 @ " * (depth - 1) + "g]"


build()
capped("hearth", "show", sparse("huge.prof", "main:1:1\n"))
# CHECK:      error: huge.prof: too large: the limit is 2 GiB
# CHECK-NEXT: hint:
capped("hearth-profgen", "--binary=app", "--unsymbolized-profile=huge.prof", "-o", "out.prof")
# CHECK-NEXT: error: huge.prof: too large
convert(sparse("huge.txt", "events: Ir\nfl=a.c\nfn=main\n" + "1 1\n" * 20000))
# CHECK:      error: huge.txt: too large

for text in inlined(1000), context(1000) + ":1:1\n 1: 1\n":
    hearth("merge", save("deep.txt", text), "-o", "deep.prof")
    assert show("deep.prof")["functions"]
    hearth("report", "deep.prof", "-o", "deep.html")
capped("hearth", "show", save("deep.txt", inlined(1001)))
# CHECK:      error: deep.txt: line 1002: inlining is more than 1000 deep
capped("hearth", "show", save("deep.txt", context(1_000_000) + ":1:1\n"))
# CHECK:      error: deep.txt: line 1: {{.*}}at most 1000 frames
capped("hearth-profgen", "--binary=app", "-o", "out.prof", "--unsymbolized-profile",
       save("deep.txt", context(1_000_000) + "\n0\n0\n"))
# CHECK:      error: deep.txt: line 1: {{.*}}at most 1000 frames

# In LLVM's plain binary format, an inlinee with one inlinee of its own takes six bytes.
subprocess.run(["make-profile", save("f.txt", "f:1:1\n"), "--binary", "-o", "f.prof"], check=True)
capped("hearth", "show", save("deep.prof", load("f.prof")[:-1] + b"\1\1\0\0\1\0" * 1_000_000))
# CHECK:      error: deep.prof: the profile's list of functions is damaged

convert(sparse("line.txt", " 0x1/0x2/P/-/-/0 " * 5000))
# CHECK:      error: line.txt: a line or a sample is longer than 16 MiB
convert(save("events.data", Recording(*[Event()] * 65537, attribute_size=64).pipe()))
# CHECK:      error: events.data: more than 65536 events
recording = Recording()
megabyte_of_zeros = (struct.pack("<I", 1 << 20 | 2)[:3] + b"\0") * 8
recording.records = [recording.record(COMPRESSED, b"\x28\xb5\x2f\xfd\x00\x58"
                                      + megabyte_of_zeros * 2000)]
convert(recording.write("bomb.data"), memory=600 << 20)
# CHECK:      error: bomb.data: damaged: a compressed record unpacks to more than 256 MiB

# Each pair names the one before it twice, so this would be a terabyte long when demangled.
digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
symbol = "_Z1f1PIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits)
assert symbol in capped("hearth", "show", "--json", save("name.txt", f"{symbol}:9:1\n 1: 9\n"),
                        status=0)
