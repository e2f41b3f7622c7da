# RUN: python3 %s %t
"""A timer sample gives the access of the instruction before it only within a basic block."""
import os

from harness import build, convert, same, save
from recording import REGS_USER, Event, Recording

# The load is three bytes long, and each sample falls just after it.
app = build("app", os.path.abspath(save("blocks.c", r"""
#define AFTER_LOAD(name, rest) \
    __attribute__((naked)) void name(void) { __asm__("movq (%rdi), %rax\n1: nop\n" rest); }
AFTER_LOAD(straight, "ret")
AFTER_LOAD(jumped_to, "jne 1b\nret")
AFTER_LOAD(has_table, "jmp *%rax")
""")))
recording = Recording(Event("cpu-clock:u", REGS_USER, registers=1 << 5))
process = recording.load(app)
for function, data in ("straight", "counter"), ("jumped_to", "zeroed"), ("has_table", "constants"):
    process.sample(process.at(function, 3), registers=(process.at(data),))
same(convert(recording.write("perf.data")).objects, {"counter": (1, 0)})
