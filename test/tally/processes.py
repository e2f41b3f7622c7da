# RUN: python3 %s %t
"""Each process has its own address space, and each sample sees it as it was at that time."""
from harness import build, convert, same, save
from recording import BRANCH_STACK, KERNEL, PAGE, Event, Recording

app = build()
other = build("other", "-DCHANGED")


def start():
    return Recording(Event("cycles:u", BRANCH_STACK))


def check(recording, heads, **dropped):
    for arguments, stdin in ([recording.write("perf.data")], b""), (["-"], recording.pipe()):
        result = convert("--binary", "app", *arguments, stdin=stdin)
        same((result.heads, result.dropped), (heads, dropped))


# Concurrent and forked, under ASLR, with another program at the very same address.
recording = start()
first = recording.load(app, pid=1, bias=0x550000000000)
second = recording.load(app, pid=2, bias=0x560000000000)
stranger = recording.load(other, pid=3, bias=0x550000000000)
child = first.fork(4)
for process, times in (first, 1), (second, 2), (child, 4), (stranger, 8):
    process.call("alpha", times)
first.call("beta", tid=99)
check(recording, {"alpha": 7, "beta": 1}, other_binary=8)

# An exec empties the space, and so does a fork that reuses the process ID.
recording.execute(4, "other")
child.call("alpha", 16)
stranger.fork(2)
second.call("alpha", 32)
first.call("beta")
check(recording, {"alpha": 7, "beta": 2}, other_binary=8, unmapped=48)

# A later mapping replaces an earlier one. Times decide, whatever the order in the file.
recording = start()
process = recording.load(app)
process.call("alpha", 3)
recording.load(other).call("alpha", 5)
recording.load(app).call("beta", 2)
check(recording, {"alpha": 3, "beta": 2}, other_binary=5)
recording.records.reverse()
check(recording, {"alpha": 3, "beta": 2}, other_binary=5)

# A mapping that comes megabytes and many rounds late makes a file be read twice.
recording = start()
recording.load(app).call("alpha")
recording.finish_round()
mapping, sample, end_of_round = recording.records
recording.records = [sample * 1000 + end_of_round] * 60 + [mapping]
same(convert(recording.write("perf.data")).heads, {"alpha": 60000})

# System-wide: the kernel, JIT code, and a binary that was deleted while it ran.
recording = start()
process = recording.load(app, path=app.path + " (deleted)", build_id=None)
recording.map(100, 0x7e0000000000, PAGE, "//anon")
process.call("alpha", 9)
process.sample(0xffffffff81000000, mode=KERNEL, branches=[(0xffffffff81000010, 0xffffffff81000000)])
process.sample(0x7e0000000010, 2, branches=[(0x7e0000000020, 0x7e0000000010)])
process.sample("alpha", 3)
check(recording, {"alpha": 9}, kernel=1, jit=2, no_branches=3)

# Text with no process IDs still tells concurrent PIEs apart, and mixes with perf.data.
recording = start()
processes = [recording.load(app, pid=n, bias=0x550000000000 + (n << 32)) for n in (1, 2)]
for process in processes:
    process.call("alpha", process.pid)
mixed = convert(save("perf.txt", recording.script()), recording.write("perf.data"), "-",
                stdin=recording.pipe())
same((mixed.heads, mixed.dropped), ({"alpha": 9}, {}))
