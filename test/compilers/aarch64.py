# REQUIRES: qemu-aarch64, plugin
# RUN: python3 %s %t
"""An AArch64 program is converted, reported, optimised and run. Its branches are those of a real
run under QEMU, put into perf.data as branch hardware would."""
import os
import re

from harness import INPUTS, hearth, load, same, show
from placement import Samples, clang, flags, instruction, run
from recording import BRANCH_STACK, STORE, Event, Recording

TARGET = "--target=aarch64-linux-gnu", "-static", os.path.join(INPUTS, "mixed.c")

recorded = clang("recorded", *TARGET, *flags("--record"))
run("qemu-aarch64", "-singlestep", "-d", "exec,nochain", "-D", "trace", "recorded", "briefly")
steps = [int(pc, 16) for pc in re.findall(r"\[\w+/(\w+)/", load("trace").decode())]
taken = [(source, target) for source, target in zip(steps, steps[1:]) if target != source + 4]
recording = Recording(Event("cycles:u", BRANCH_STACK))
process = recording.load(recorded, bias=0)
for first in range(0, len(taken) - 16, 15):
    newest_first = taken[first:first + 16][::-1]
    process.sample(newest_first[0][1], 20, branches=newest_first)

data = Samples(recorded, bias=0)
data.touch("calls", 200, STORE, by=instruction(recorded, "descend", "str")[0])
data.touch("accounts", 200, STORE, by=instruction(recorded, "deposit", "str")[0])
hearth("convert", recording.write("code.data"), data.recording.write("data.data"), "-o", "app.prof")
heads = {row["name"]: row["head"] for row in show("app.prof")["functions"]}
assert heads["descend"] > 0 and heads["deposit"] >= 100 * 20, heads
same({row["name"] for row in show("app.prof")["objects"]}, {"calls", "accounts"})
assert "accounts[x & 1]" in hearth("show", "app.prof", "--view", "lines")[0]

optimised = clang("app", *TARGET, *flags("app.prof"))
run("qemu-aarch64", "app", "briefly")
same([optimised.section(name).name for name in ("deposit", "calls", "accounts")],
     [".text.hot", ".bss.hot", ".bss.hot"])
hearth("check", "app.prof", "--binary", "app")
hearth("report", "app.prof", "--before", "recorded", "--after", "app", "-o", "app.html")
