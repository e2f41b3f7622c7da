# RUN: python3 %s %t
"""Every form that perf.data takes gives the same profile."""
import os

from harness import build, convert, inspect, same, save
from recording import (AUXTRACE, BRANCH_STACK, CALLCHAIN, COMPRESSED, COMPRESSED2, CPU, LOST, RAW,
                       READ, REGS_USER, STACK_USER, Event, Recording)

app = build()


def make(event=Event("cycles:u", BRANCH_STACK), build_id="header", fields={}, **options):
    recording = Recording(event, **options)
    process = recording.load(app, build_id=build_id)
    process.call("alpha", 30, **fields)
    process.call("beta", 10, **fields)
    return recording


def check(contents, warning=None):
    for arguments, stdin in ([save("perf.data", contents)], b""), (["-"], contents):
        result = convert(*arguments, stdin=stdin)
        same((result.heads, result.dropped), ({"alpha": 30, "beta": 10}, {}))
        same(inspect(*arguments, stdin=stdin)["samples"], 40)
        assert not warning or warning in result.messages, result.messages


check(make().file())
check(make().pipe())
check(make(byte_order=">").file())
check(make(byte_order=">").pipe())
check(make(build_id="mmap").file())
check(make(build_id=None).file())
check(make().file(finished=False), "did not finish this file")
check(make().file(finished=False) + bytes(64), "did not finish this file")
check(make().pipe() + make().records[-1][:20], "truncated in the middle of a record")

for kind in COMPRESSED, COMPRESSED2:
    compressed = make()
    compressed.compress(kind)
    check(compressed.file())

# From an older kernel, and from a newer one with more of everything.
check(make(attribute_size=80).file())
newer = make(Event("cycles", BRANCH_STACK | 1 << 40), fields={"extra": bytes(24)},
             attribute_size=256)
newer.records[3:3] = [newer.record(kind, bytes(40)) for kind in (60, 200)]
check(newer.file())

# An event group's counters, a raw field and a DWARF call stack lie around the branches.
GROUP, ID = 8, 4
busy = Event("cycles", BRANCH_STACK | CPU | READ | CALLCHAIN | RAW | REGS_USER | STACK_USER,
             read_format=GROUP | ID, registers=0b11)
check(make(busy, fields={"counters": (2, 5, 1, 6, 2), "registers": (1, 2)}).file())

gaps = make()
gaps.add(LOST, gaps.words(1, 17))
check(gaps.file(), "17 samples were lost")
gaps.records.insert(5, gaps.record(AUXTRACE, gaps.words(4096, 0, 0, 0, 0)) + b"\xff" * 4096)
check(gaps.file(), "skipped 4096 bytes of AUX data")

# perf record --threads leaves the mappings and the samples in different files.
threads = make()
mapping, samples = threads.records[0], threads.records[1:]
threads.records = [threads.record(82, b"")]
os.mkdir("threads")
save("threads/data", threads.file(directory=True))
for number, part in enumerate([samples[:25], [], samples[25:] + [mapping]]):
    save(f"threads/data.{number}", b"".join(part))
same(convert("threads").heads, {"alpha": 30, "beta": 10})
