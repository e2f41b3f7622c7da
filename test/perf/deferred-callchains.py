# RUN: python3 %s %t
"""Deferred callchains reach their samples, wherever in the file they are."""
from harness import build, convert, hearth, load, same, save
from recording import CALLCHAIN, CALLCHAIN_DEFERRED, Event, Recording

app = build()


def start(**options):
    recording = Recording(Event("cpu-clock:u", CALLCHAIN, defer_callchain=True), **options)
    return recording, recording.load(app)


def stacks(*arguments, stdin=b""):
    same(convert(*arguments, stdin=stdin).dropped, {})
    return sorted(hearth("export", "out.prof", "--format=folded")[0].splitlines())


def make(distance, **options):
    """`distance` bytes of other records lie between samples and their callchains."""
    recording, process = start(**options)
    process.sample("alpha", 3, cookie=1)
    process.sample("beta", 2, cookie=2)
    process.sample("store", 5, cookie=process.at("main", 1))  # lost, and like an address
    recording.deferred_callchain(100, 3, process.at("fetch"), process.at("follow", 1))
    recording.add(CALLCHAIN_DEFERRED, recording.words(1, 2 ** 61))  # damaged
    for _ in range(distance // 8192):
        recording.records.append(recording.record(200, bytes(8184)))
        recording.finish_round()
    recording.deferred_callchain(100, 2, process.at("beta"), process.at("alpha", 1),
                                 process.at("main", 1))
    recording.deferred_callchain(100, 1, process.at("alpha"), process.at("main", 1))
    process.sample("fetch", 7, cookie=3)
    return recording


EXPECTED = ["follow;fetch 7", "main;alpha 3", "main;alpha;beta 2", "store 5"]
profiles = set()
for distance in 0, 3 << 20:
    for threads in "1", "3":
        same(stacks(make(distance).write("perf.data"), "--threads", threads), EXPECTED)
        profiles.add((distance, load("out.prof")))
    same(stacks("-", stdin=make(distance).pipe()), EXPECTED)
same(len(profiles), 2)
same(stacks(make(0, byte_order=">").write("perf.data")), EXPECTED)
compressed = make(1 << 20)
compressed.compress(piece=5000)
same(stacks(compressed.write("perf.data")), EXPECTED)

# Callchains outlive one generation of 32 MiB, and samples that wait longer than two still count.
recording, process = start()
process.sample("store", cookie=1)
for cookie in range(2, 1200):
    process.sample("alpha", cookie=cookie)
    recording.deferred_callchain(100, cookie + 5000, *[0] * 8000)
    recording.deferred_callchain(100, cookie, process.at("alpha"), process.at("main", 1))
recording.deferred_callchain(100, 1, process.at("store"), process.at("main", 1))
same(stacks("-", stdin=recording.pipe()), ["main;alpha 1198", "store 1"])

# In text a cookie is no frame, and callchains that perf did not merge get a warning.
recording, process = start()
alpha, main = process.at("alpha"), process.at("main", 1)
text = (f"{recording.lines[0]}\napp 100 1.000001: 1000 cpu-clock:u:\n\t{alpha:16x} alpha\n"
        f"\t{main:16x} (cookie) ([unknown])\n\n")
same(stacks(save("perf.txt", text)), ["alpha 1"])
text += f"app 100 1.000002: DEFERRED CALLCHAIN [cookie: {main:x}]\n\t{alpha:16x} alpha\n\n"
assert "not joined to their samples" in convert(save("perf.txt", text)).messages
