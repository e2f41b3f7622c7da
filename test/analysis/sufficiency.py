# RUN: python3 %s %t
"""One rule says whether there are enough samples, and it asks how far the counts would move."""
import struct

from harness import build, convert, hearth, make_profile, same, save, show
from recording import ADDR, BRANCH_STACK, DATA_SRC, LOAD, RAW, Event, Recording, burst

NAMES = [f"f{number}" for number in range(400)]
save("wide.c", "long busy, idle;\n" + "".join(f"int {name}(void) {{ return 1; }}\n"
                                              for name in NAMES))
app = build("app", "wide.c", "-falign-functions=256")


def verdict(recording, path="perf.data"):
    """The converter and the report must agree."""
    messages = convert(recording.write(path)).messages
    summary = show("out.prof")["summary"]
    same("too few samples" not in messages, summary["enough"])
    return summary["enough"], summary["observations"]


def timer(functions, samples, start=0):
    recording = Recording()
    recording.time += start
    process = recording.load(app)
    for number in range(samples):
        process.sample(NAMES[number % functions])
    return recording


same(verdict(timer(1, 99)), (False, 99))
same(verdict(timer(1, 100)), (True, 100))

# What is enough for one loop is not for 400 functions, but several such runs are together.
same(verdict(timer(400, 2000)), (False, 2000))
for number in range(8):
    hearth("convert", timer(400, 2000, number * 10 ** 9).write("run.data"), "-o", f"{number}.prof")
hearth("merge", *(f"{number}.prof" for number in range(8)), "-o", "sum.prof")
assert show("sum.prof")["summary"]["enough"]
hearth("merge", *8 * ["0.prof"], "-o", "copies.prof")
assert not show("copies.prof")["summary"]["enough"]


def bursts(count, samples_each, has_ticks=True):
    recording = Recording(Event("cpu-clock", BRANCH_STACK | RAW))
    process = recording.load(app)
    tick = burst()[:12] + struct.pack("<3Q", process.at("alpha"), 1000, 0)
    for _ in range(count):
        recording.time = (recording.time >> 20) + 1 << 20
        process.call("alpha", raw=tick if has_ticks else burst())
        process.call("alpha", samples_each - 1, raw=burst())
    return recording


# A burst is one look at the program, however long it is.
same(verdict(bursts(20, 50)), (False, 20))
same(verdict(bursts(100, 1)), (True, 100))
assert not verdict(bursts(25, 50, has_ticks=False))[0]

# Parts of one recording are separate evidence.
whole = timer(1, 120)
middle = f"{(whole.time - 59500) / 1e9:.7f}"
for name, span in ("early", f",{middle}"), ("late", f"{middle},"):
    hearth("convert", whole.write("perf.data"), "--time", span, "-o", name)
hearth("merge", "early", "late", "-o", "sum.prof")
same(show("sum.prof")["summary"]["observations"], 120)

# A few new samples do not speak for a large profile of the first release.
make_profile("old.prof", "alpha:9000:1\n 0: 1\n@runs run=1 samples=9000 used=9000\n")
hearth("convert", timer(400, 3).write("perf.data"), "-o", "new.prof")
hearth("merge", "old.prof", "new.prof", "-o", "sum.prof")
summary = show("sum.prof")["summary"]
assert summary["enough"] and "time" not in summary, summary


def calls_idle_cold(event, functions):
    recording = Recording(Event(event, ADDR | DATA_SRC))
    process = recording.load(app)
    for number in range(2000):
        process.sample(NAMES[number % functions], address=process.at("busy"), source=LOAD)
    convert(recording.write("perf.data"))
    output = hearth("export", "--format", "memprof", "out.prof", "-o", "-")[0]
    return "idle" in output


assert calls_idle_cold("cpu/mem-loads/P", 1)
assert not calls_idle_cold("cpu/mem-loads/P", 400)
assert not calls_idle_cold("cpu/mem-loads,ldlat=30/P", 1)
