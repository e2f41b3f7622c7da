# RUN: python3 %s %t | FileCheck %s
"""With ptrace alone, ordinary threads are recorded, and those that a stop could harm are not."""
import time

from harness import build, convert, same
from recorder import RECORD, build_busy, finish, record, start_afresh, wait_until

DENY = ["./deny", "perf_event_open"]


def has_looked_often(recorder):
    with open(f"/proc/{recorder.pid}/status") as status:
        return int(status.read().split("\nvoluntary_ctxt_switches:")[1].split()[0]) > 1000


build("deny", source="deny.c")
build("blocking", "-D_GNU_SOURCE", "-w", source="blocking.c")
build_busy()
print(record("--verbose", "./app", under=DENY))
# CHECK-NOT: preemption
# CHECK: stops with ptrace
assert "often" in convert("perf.data").heads

for kind, outcomes in (("sandbox", ["filter: 0", "nanosleep: 0"]),
                       ("devices", ["read: 1048576", "getrandom: 65536"])):
    recorder = start_afresh(*DENY, *RECORD, "./blocking", kind)
    wait_until(lambda: has_looked_often(recorder))
    time.sleep(0.2)
    output, messages = finish(recorder)
    same(output.splitlines(), outcomes)
    print(messages)
# CHECK:      warning: 100% of the bursts are missing or cut short, since sandboxed threads
# CHECK-NEXT: hint: allow perf events
# CHECK:      warning: 100% of the bursts are missing or cut short, since threads that move bulk
