# RUN: python3 %s %t
"""Cycles get their litmus names, and sharing on the heap is told by type and field."""
import os
import re

from harness import build, hearth, same, show
from placement import run
from recording import BRANCH_STACK, RAW, Event, Recording, burst

READ, WRITE, ATOMIC = 1, 2, 4
STATIC, ON_HEAP, HEAP, LIBRARY = 2, 3, 0x7e0000001000, 0x7f0000001000

app = build("app", "-O2", source=os.path.join(os.path.dirname(os.path.abspath(__file__)), "Inputs",
                                              "threads.c"))


def accesses(process, function, argument):
    listing = run("llvm-objdump", "-d", "--no-show-raw-insn", f"--disassemble-symbols={function}",
                  "app").stdout
    for ip, name, operands, static in re.findall(
            r"^ +(\w+):\s+(\w+)\t(.*\(%r\w+\)\S*(?: %\w+)?)(?: +# (\w+))?", listing, re.MULTILINE):
        kind = {"xchgl": READ | WRITE | ATOMIC, "incq": READ | WRITE}.get(
            name, WRITE if operands.endswith(")") else READ)
        if static:
            yield process.bias + int(ip, 16), process.bias + int(static, 16), 4, kind, STATIC
        else:
            yield process.bias + int(ip, 16), argument + 8 * ("0x8" in operands), 8, kind, ON_HEAP


def profile(*threads, in_turn=True):
    """A thread is a function, or a function and its argument."""
    recording = Recording(Event("cpu-clock", BRANCH_STACK | RAW))
    process = recording.load(app)
    calls = [(tid, thread, 0) if isinstance(thread, str) else (tid, *thread)
             for tid, thread in enumerate(threads, 101)]
    bursts = {call: burst(*accesses(process, *call[1:])) for call in calls}
    for call in calls * 60 if in_turn else sorted(calls * 60):
        recording.time += 10 ** 6
        process.call(call[1], tid=call[0], raw=bursts[call])
    hearth("convert", recording.write("perf.data"), "-o", "app.prof")
    return show("app.prof")


def cycles(*threads):
    return [(cycle["name"], " ".join(cycle["edges"]), cycle["x86_may_reorder"],
             cycle["arm_may_reorder"]) for cycle in profile(*threads)["cycles"]]


for threads, name, edges, on_x86 in [
        ("WxWy RyRx", "mp", "Rfe PodRR Fre PodWW", False),
        ("WxRy WyRx", "sb", "Fre PodWR Fre PodWR", True),
        ("RxWy RyWx", "lb", "Rfe PodRW Rfe PodRW", False),
        ("WxWy WyWx", "2+2w", "Wse PodWW Wse PodWW", False),
        ("WyRx WxWy", "r", "Wse PodWR Fre PodWW", True),
        ("WxWy RyWx", "s", "Rfe PodRW Wse PodWW", False),
        ("RyRx Wx RxWy", "wrc", "Rfe PodRW Rfe PodRR Fre", False),
        ("Wx RxRy WyRx", "rwc", "Rfe PodRR Fre PodWR Fre", True),
        ("RzRx RyWz WxWy", "isa2", "Rfe PodRW Rfe PodRR Fre PodWW", False),
        ("Wx RxRy Wy RyRx", "iriw", "Rfe PodRR Fre Rfe PodRR Fre", False)]:
    same(cycles(*threads.split()), [(name, edges, on_x86, True)])
same(cycles("WxFRy", "WyFRx"), [("sb", "Fre PodWR Fre PodWR", False, False)])
same(cycles("WxFRy", "WyRx"), [("sb", "Fre PodWR Fre PodWR", True, True)])
same(cycles("WxWy", "RxRy"), [])
same(cycles("WxRy"), [])

facts = profile("locked", "locked", "locked")
same(facts["cycles"], [])
assert "2 under a lock" in facts["totals"]["cycles_note"], facts["totals"]


def with_library_lock(*threads):
    """A thread is a list of bursts. In those, (, [ and ) call the library, with a lock's number."""
    recording = Recording(Event("cpu-clock", BRANCH_STACK | RAW))
    process = recording.load(app)
    slots = dict(re.findall(r"(\w+) \w+ +pthread_rwlock_(\w+)",
                            run("llvm-objdump", "-R", "app").stdout))
    slots = {name: process.bias + int(slot, 16) for slot, name in slots.items()}

    def steps(word):
        if word[0] not in "([)":
            return accesses(process, word, 0)
        slot = slots[{"(": "wrlock", "[": "rdlock", ")": "unlock"}[word[0]]]
        change = (LIBRARY + 9, HEAP + 64 * int(word[1]), 4, READ | WRITE | ATOMIC, ON_HEAP)
        return [(process.at("lock_and_unlock"), slot, 8, READ, STATIC), change,
                (LIBRARY, *change[1:])]  # under contention, taking it is several changes

    for tid, bursts in [*enumerate(threads, 101)] * 20:
        for words in bursts:
            recording.time += 10 ** 6
            process.call("main", tid=tid,
                         raw=burst(*(step for word in words.split() for step in steps(word))))
    hearth("convert", recording.write("perf.data"), "-o", "app.prof")
    return {cycle["name"] for cycle in show("app.prof")["cycles"]}


same(with_library_lock(["(1 WxWy )1"], ["(1 RyRx )1"]), set())
same(with_library_lock(["(1 WxWy", *["WxWy"] * 9], ["RyRx )1", *["RyRx"] * 9]), set())  # held long
same(with_library_lock(["(1 WxWy )1"], ["[1 RyRx )1"]), set())
same(with_library_lock(["[1 WxWy )1"], ["[1 RyRx )1"]), {"mp"})
same(with_library_lock(["(1 WxWy )1"], ["RyRx"]), {"mp"})
same(with_library_lock(["(1 WxWy )1"], ["(1 )1 RyRx"]), {"mp"})
same(with_library_lock(["(1 WxWy )1"], ["(2 RyRx )2"]), {"mp"})

cycle, = profile("WxWy", "RyRx")["cycles"]
same((cycle["objects"], cycle["locations"]), (["x", "y"], ["threads.c:11", "threads.c:19"]))
assert "a pattern, not a bug" in hearth("show", "app.prof", "--view", "cycles")[0]


def sharing(*threads, **options):
    return [(row["name"], conflict["kind"], conflict["enough"])
            for row in profile(*threads, **options)["sharing"] for conflict in row["conflicts"]]


same(sharing(("count_left", HEAP), ("count_left", HEAP)), [("counters", "true", True)])
same(sharing(("count_left", HEAP), ("count_left", HEAP + 16)),
     [("counters", "false_between", True)])
same(sharing(("count_left", HEAP), ("count_right", HEAP + 64)), [])
same(sharing(("count_left", HEAP), ("count_right", HEAP), in_turn=False), [])  # memory used again
same(sharing(("count_left", HEAP), ("count_right", HEAP)), [("counters", "false_within", True)])
text = hearth("show", "app.prof", "--view", "sharing")[0]
for words in ("updates counters.left at threads.c:32", "updates counters.right at threads.c:33",
              "Declare counters.right with alignas(64)", " 101 ", " 102 "):
    assert words in text, text
