# RUN: python3 %s %t | FileCheck %s
"""The summary says where the time went, and how much of it a profile can shorten."""
import json
import struct
import subprocess

from harness import build, convert, hearth, same, save, show
from recording import BRANCH_STACK, KERNEL, RAW, Event, Recording, burst

subprocess.run(["clang", "-c", save("bare.c", "void bare(void) {}")], check=True)
app, library = build("app", "bare.o"), build("libleaves.so", "-shared", "-fPIC")


def shares(path="out.prof"):
    time = show(path)["summary"]["time"]
    return {place["name"]: round(place["share"], 3) for place in time["places"]}


recording = Recording()
process, shared = recording.load(app), recording.load(library, bias=0x7f0000100000)
process.sample("alpha", 20)
process.sample("bare", 5)
shared.sample("beta", 10, period=3000)
process.sample(0xffffffff81000000, 40, mode=KERNEL)
process.sample(0x1234, 5)
account, messages = hearth("convert", recording.write("perf.data"), "--json", "-o", "out.prof")
EXPECTED = {"the kernel": 0.4, "libleaves.so": 0.3, "app": 0.2,
            "app's code without line tables": 0.05, "JIT or unknown code": 0.05}
same(shares(), EXPECTED)
same(json.loads(account)["time"], show("out.prof")["summary"]["time"])
print(messages, hearth("show", "out.prof", "--view", "summary")[0])
# CHECK:      time: 40% in the kernel, 30% in libleaves.so, 20% in app, 5% in app's code without
# CHECK:      Where the time went
# CHECK-NEXT: 40.0% the kernel
# CHECK:      shorten the 20% of the time that is in the program: {{.*}} 1.25 times as fast

# Each binary's profile holds the whole recording's time, and their sum holds it once.
hearth("convert", "perf.data", "--output-dir", "all")
hearth("merge", "all/app.prof", "all/libleaves.so.prof", "-o", "both.prof")
same(shares("both.prof"), EXPECTED)
same([show(path)["summary"]["time"]["program"] for path in ("all/app.prof", "both.prof")],
     [0.2, 0.5])

hearth("convert", "perf.data", "--binary", "libleaves.so", "-o", "library.prof")
hearth("merge", "out.prof", "library.prof", "-o", "both.prof")
same(shares("both.prof"), EXPECTED)

# It is the sampled instruction that counts, even if the latest branch led elsewhere.
recording = Recording(Event("cycles", BRANCH_STACK))
recording.load(app).call("alpha")
convert(recording.write("perf.data"))
same(shares(), {"app": 1})

# Every burst here passes through the program, but it is the ticks that say where the time went.
recording = Recording(Event("cpu-clock", BRANCH_STACK | RAW))
process, shared = recording.load(app), recording.load(library, bias=0x7f0000100000)
for where, user, kernel in (process, 100, 0), (shared, 700, 200):
    process.call("alpha", raw=burst()[:12] + struct.pack("<3Q", where.at("beta"), user, kernel))
    process.call("alpha", 9, raw=burst())
result = convert(recording.write("perf.data"))
same((result.dropped, shares()), ({}, {"libleaves.so": 0.7, "the kernel": 0.2, "app": 0.1}))
print(result.messages)
# CHECK:      warning: most of the time went to code outside the profile: 70% to libleaves.so
# CHECK-NEXT: hint: {{.*}} --output-dir
