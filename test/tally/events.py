# RUN: python3 %s %t | FileCheck %s
"""Of several events one describes the code, and periods and filters are honoured."""
from harness import build, convert, refused, same, save
from recording import ADDR, BRANCH_STACK, DATA_SRC, LOAD, Event, Recording

app = build()

recording = Recording(Event("page-faults"), Event("cpu-clock:u"))
process = recording.load(app)
process.sample("alpha", 9, event=0)
process.sample("beta", 2, event=1)
result = convert(recording.write("perf.data"))
same((list(result.totals), result.dropped), (["beta"], {"other_event": 9}))
print(result.messages)
# CHECK: used 2 of 11 samples: timer samples of cpu-clock:u
same(list(convert("perf.data", "--event", "page-faults").totals), ["alpha"])
same(list(convert("perf.data", "--event", "cpu-clock").totals), ["beta"])
refused("perf.data", "--event", "cycles")
# CHECK:      error: perf.data: no sample is of the event 'cycles'
# CHECK-NEXT: hint: its events are page-faults, cpu-clock:u

# Branch stacks beat a clock, and both kinds of core in a hybrid CPU count.
recording = Recording(Event("cpu-clock"), Event("cpu_core/branches/u", BRANCH_STACK),
                      Event("cpu_atom/branches/u", BRANCH_STACK))
process = recording.load(app)
process.sample("main", 50, event=0)
process.call("alpha", 3, event=1)
process.call("beta", 4, event=2)
result = convert(recording.write("perf.data"))
same((result.heads, result.dropped), ({"alpha": 3, "beta": 4}, {"other_event": 50}))

recording = Recording(Event("cycles", BRANCH_STACK))
first, second = recording.load(app, pid=1), recording.load(app, pid=2)
first.call("alpha", 100, period=3000)
middle = f"{recording.time / 1e9 + 1e-7:.7f}"
second.call("beta", 100, period=1000)
same(convert(recording.write("perf.data")).heads, {"alpha": 150, "beta": 50})
for wanted, function in (["--pid", "1"], "alpha"), (["--pid", "7,2"], "beta"), \
        (["--time", f",{middle}"], "alpha"), (["--time", f"{middle},9"], "beta"):
    result = convert("perf.data", *wanted)
    same((result.heads, result.dropped), ({function: 100}, {"filtered": 100}))
refused("perf.data", "--pid", "3")
# CHECK-NEXT: error: perf.data: no sample {{.*}} 200 of 200 are samples outside --pid or --time
refused(save("perf.txt", recording.script()), "--time", "1,2")
# CHECK:      error: perf.txt: its samples have no time for --time to go by


def record_memory(name, *others):
    recording = Recording(Event(name, ADDR | DATA_SRC), *others)
    process = recording.load(app)
    process.sample("fetch", 30, address=process.at("counter"), source=LOAD)
    process.sample("beta", 20)
    if others:
        process.sample("alpha", 5, event=1)
    return recording.write("memory.data")


# IBS samples operations of every kind. They stand in for the code only if nothing else samples it.
recording = Recording(Event("branches:u", BRANCH_STACK))
recording.load(app).call("alpha", 7)
code = convert(recording.write("branches.data")).totals
for name in "ibs_op//", "ibs_op/ldlat=0,swfilt=1/u", "cpu/mem-loads,ldlat=30/P":
    result = convert("branches.data", record_memory(name))
    same((result.totals, result.objects), (code, {"counter": (30, 0)}))
    result = convert("memory.data")
    same((sorted(result.totals), result.used), (["beta", "fetch"], 50))
    result = convert(record_memory(name, Event("cycles:u")))
    same((list(result.totals), result.objects), (["alpha"], {"counter": (30, 0)}))

# A clock describes the code, with data addresses or without.
same(sorted(convert(record_memory("cycles:P", Event("page-faults"))).totals), ["beta", "fetch"])
