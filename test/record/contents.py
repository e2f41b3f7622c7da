# RUN: python3 %s %t | FileCheck %s
"""A recording holds the program's branches and data accesses, in their true proportions."""
import struct

from harness import convert, load, same
from recorder import build_busy, near, record

app = build_busy("app", "-no-pie")
print(record("--verbose", "--", "./app")[1])
# CHECK: bursts reached full length
# CHECK: ms of pauses in
# CHECK: recorded {{[0-9]+}} branches and {{[0-9]+}} data accesses in {{[0-9]+}} bursts
# CHECK-SAME: too few for a good profile: record {{[0-9]+}} times as long
# CHECK-SAME: next: hearth convert perf.data -o app.prof

profile = convert("perf.data")
near(profile.heads["often"], 3 * profile.heads["seldom"])
near(profile.heads["middle"], profile.heads["seldom"])
same((profile.objects["loaded"][1], profile.objects["stored"][0]), (0, 0))
near(profile.objects["stored"][1], 3 * profile.objects["shared"][1])

READ, WRITE, ATOMIC = 1, 2, 4
STATIC, HEAP, STACK, THREAD_LOCAL = 2, 3, 4, 5
seen = set()
for raw in load("perf.data").split(b"HRTH\1\0\0\0")[1:]:
    count, = struct.unpack_from("<I", raw)
    seen.update(access[1:] for access in struct.iter_unpack("<QQHBB", raw[4:4 + 20 * count]))
assert (app.symbols["loaded"][0], 4, READ, STATIC) in seen
assert (app.symbols["stored"][0], 2, WRITE, STATIC) in seen
assert (app.symbols["shared"][0], 8, READ | WRITE | ATOMIC, STATIC) in seen
kinds = {access[1:] for access in seen}
assert {(4, WRITE, HEAP), (4, READ, STACK), (1, READ | WRITE, THREAD_LOCAL)} <= kinds, kinds
