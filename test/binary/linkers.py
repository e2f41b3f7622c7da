# REQUIRES: mold
# RUN: python3 %s %t
"""Code and data are found in whatever layout a linker gives them."""
import itertools
import subprocess

from harness import INPUTS, convert, same, save
from recording import ADDR, BRANCH_STACK, Binary, Event, Recording

BIAS = 0x555555400000  # aligned for the largest page


def link(name, *arguments):
    subprocess.run(["clang", "-O1", "-g", "-Wl,--build-id", *arguments, "-o", name], check=True)
    return Binary(name)


def record(binary, **how):
    recording = Recording(Event("cycles:u", BRANCH_STACK), Event("mem-loads:u", ADDR))
    return recording, recording.load(binary, bias=BIAS, **how)


def check(recording, process):
    process.call("alpha", 2)
    process.call("follow", 3)
    for name in "counter", "zeroed", "constants", "relocated":
        process.sample("fetch", event=1, address=process.at(name, 4))
    result = convert(recording.write("perf.data"))
    same((result.heads, result.dropped), ({"alpha": 2, "follow": 3}, {}))
    same(result.objects, dict.fromkeys(["counter", "zeroed", "constants", "relocated"], (1, 0)))


subprocess.run(["clang", "-O1", "-g", "-fPIE", "-c", f"{INPUTS}/leaves.c"], check=True)
for linker, page, kind in itertools.product(["bfd", "lld", "mold"], [4 << 10, 64 << 10, 2 << 20],
                                            ["-no-pie", "-pie", "-static-pie"]):
    app = link("app", "leaves.o", kind, f"-fuse-ld={linker}", f"-Wl,-z,max-page-size={page}")
    check(*record(app))
    if page == 64 << 10 and kind == "-pie":  # on a kernel whose own pages are that large
        check(*record(app, page=page))

# Code and read-only data in one segment, and a function in a second executable segment.
check(*record(link("app", "leaves.o", "-fuse-ld=bfd", "-Wl,-z,noseparate-code")))
subprocess.run(["clang", "-O1", "-g", "-ffunction-sections", "-c", f"{INPUTS}/leaves.c"],
               check=True)
save("far.lds", "SECTIONS { .far 0x800000 : { *(.text.follow) } } INSERT AFTER .bss;")
app = link("app", "leaves.o", "-fuse-ld=lld", "-Wl,-T,far.lds")
same(sum(flags & 1 for flags, *_ in app.segments), 2)
check(*record(app))

# A program that moves its code onto huge pages leaves an anonymous mapping in its place.
app = link("app", "leaves.o", "-fuse-ld=lld", "-Wl,-z,max-page-size=0x200000")
for name in "//anon", "/anon_hugepage (deleted)":
    recording, process = record(app)
    recording.map(process.pid, process.at("alpha") & -(2 << 20), 2 << 20, name)
    check(recording, process)

# A library's variable that was copied into the program is accessed there.
link("libleaves.so", f"{INPUTS}/leaves.c", "-shared", "-fPIC")
save("user.c", "extern long counter;\nint main(void) { return counter; }\n")
app = link("user", "user.c", "-fno-pic", "-no-pie", "libleaves.so")
recording, process = record(app)
process.call("main")
process.sample("main", 4, event=1, address=process.at("counter"))
same(convert(recording.write("perf.data")).objects, {"counter": (4, 0)})
