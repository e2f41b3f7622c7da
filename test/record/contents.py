# RUN: python3 %s %t | FileCheck %s
"""A recording holds the program's branches and data accesses, in their true proportions.

The program's loop is far shorter than a burst, so each burst alone has those proportions.
"""
import os
import re
import struct

from harness import convert, same
from recorder import build_busy, has_bursts, near, record, records, samples

READ, WRITE, ATOMIC = 1, 2, 4
STATIC, HEAP, STACK, THREAD_LOCAL = 2, 3, 4, 5


def accesses():
    seen = set()
    for sample in samples():
        raw = sample.split(b"HRTH\1\0\0\0", 1)[1]
        count, = struct.unpack_from("<I", raw)
        seen.update(access[1:] for access in struct.iter_unpack("<QQHBB", raw[4:4 + 20 * count]))
    return seen


def has_long_bursts():
    return len(samples()) > 2000


app = build_busy("app", "-no-pie")
print(record("--verbose", "--", "./app", until=[has_long_bursts]))
# CHECK: bursts reached full length
# CHECK: ms of pauses in
# CHECK: recorded {{[0-9]+}} branches and {{[0-9]+}} data accesses in {{[0-9]+}} bursts
# CHECK-SAME: next: hearth convert perf.data -o app.prof

profile = convert("perf.data")
near(profile.heads["often"], 3 * profile.heads["seldom"])
near(profile.heads["middle"], profile.heads["seldom"])
same((profile.objects["loaded"][1], profile.objects["stored"][0]), (0, 0))
near(profile.objects["stored"][1], 3 * profile.objects["shared"][1])

seen = accesses()
assert (app.symbols["loaded"][0], 4, READ, STATIC) in seen
assert (app.symbols["stored"][0], 2, WRITE, STATIC) in seen
assert (app.symbols["shared"][0], 8, READ | WRITE | ATOMIC, STATIC) in seen
kinds = {access[1:] for access in seen}
assert {(4, WRITE, HEAP), (4, READ, STACK), (1, READ | WRITE, THREAD_LOCAL)} <= kinds, kinds

assert 10 * os.path.getsize("perf.data") < sum(len(body) for _, body in records())

# A burst goes through the clocks, and round a loop that only the vector registers decide.
messages = record("--verbose", "./app", "clocks", until=[has_long_bursts])
assert "cannot be foreseen" not in messages, messages
assert convert("perf.data").heads["read_clocks"] > 1000
record("./app", "floats", until=[has_long_bursts])
assert "converge" in convert("perf.data").totals

# Bursts shrink until few meet a system call, wherever they start.
messages = record("--verbose", "./app", "serve", until=[has_bursts(500)])
full, cut = (int(re.findall(rf"(\d+) bursts {how}", messages)[0])
             for how in ("reached", "ended at a system call"))
assert full > 3 * cut, messages
