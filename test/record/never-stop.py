# REQUIRES: perf-record
# RUN: python3 %s %t | FileCheck %s
"""With --never-stop, ptrace is not used, and a warning says if that loses much."""
import time

from harness import convert
from recorder import build_busy, record

build_busy()
print(record("--never-stop", "--verbose", "./app"))
# CHECK-NOT: {{warning|ptrace}}
# CHECK: pauses by preemption
# CHECK-NOT: ptrace
assert "often" in convert("perf.data").heads

deadline = time.monotonic() + 2
print(record("--never-stop", "./app", "floats", until=[lambda: time.monotonic() > deadline]))
# CHECK:      warning: {{[0-9]+}}% of the bursts are missing or cut short, since --never-stop
# CHECK-NEXT: hint: floating-point and vector code is undercounted
