# RUN: python3 %s %t
"""In a random recording every sample is accounted for, and threads change no byte of output."""
import random

from harness import build, convert, load, same, save
from recording import ADDR, BRANCH_STACK, CALLCHAIN, KERNEL, Event, Recording

app, other = build(), build("other", "-DCHANGED")
chance = random.Random(1)
recording = Recording(Event("cycles:u", BRANCH_STACK | CALLCHAIN), Event("mem-loads", ADDR))
processes, count = [recording.load(app)], 0
while count < 30000:
    process, roll = chance.choice(processes), chance.random()
    if roll < 0.002:
        processes.append(recording.load(chance.choice([app, other]), pid=chance.randrange(1, 20),
                                        bias=0x550000000000 + (chance.randrange(1 << 20) << 16)))
    elif roll < 0.004:
        processes.append(process.fork(chance.randrange(20, 1000)))
    elif roll < 0.005:
        recording.finish_round()
    else:
        count += 1
        fields = {"period": chance.randrange(1, 9999), "tid": process.pid + chance.randrange(3)}
        if roll < 0.1:
            process.sample(0xffffffff81000000, mode=KERNEL, **fields)
        elif roll < 0.3:
            address = process.at("zeroed", 8 * chance.randrange(64))
            process.sample("fetch", event=1, address=address, **fields)
        else:
            process.call(chance.choice(["alpha", "beta", "store"]),
                         callers=[process.at("main", 30)], **fields)

for path in recording.write("perf.data"), save("perf.txt", recording.script()):
    profiles = set()
    for threads in "1", "2", "7":
        result = convert(path, "--binary", "app", "--threads", threads)
        same(result.used + sum(result.dropped.values()), count)
        profiles.add(load("out.prof"))
    same(len(profiles), 1)
