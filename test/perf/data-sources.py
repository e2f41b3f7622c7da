# RUN: python3 %s %t
"""A line from another core's cache is told from a plain hit, in perf.data and in both texts."""
from harness import build, convert, same, save, show
from recording import ADDR, DATA_SRC, LOAD, WEIGHT, Event, Recording

L2_HIT = LOAD | (0x2 | 0x20) << 5 | 2 << 33
HITM, FORWARD, PEER = 0x10 << 19, 1 << 38, 2 << 38

app = build()
recording = Recording(Event("memory", ADDR | WEIGHT | DATA_SRC))
process = recording.load(app, pid=5)
ip, address = process.at("fetch"), process.at("counter")
script, dump = [recording.lines[0]], [f"0 0x100 [0x60]: {recording.lines[0]}"]
for times, snoop, name in (1, 0, "N/A"), (2, FORWARD, "Fwd"), (4, HITM, "HitM"), (8, PEER, "Peer"):
    source = L2_HIT | snoop
    process.sample(ip, times, address=address, source=source, latency=90)
    script += [f"app 5/5 1.000001: 1000 memory: {address:16x} {source:16x} |OP LOAD|LVL L2 hit|"
               f"SNP {name}|TLB N/A|LCK No|BLK  N/A {90:16} {ip:16x}"] * times
    dump += [f"9 0x200 [0x60]: PERF_RECORD_SAMPLE(IP, 0x2): 5/5: {ip:#x} period: 1000 "
             f"addr: {address:#x}\n... weight: 90\n . data_src: {source:#x}"] * times

for path in (recording.write("perf.data"), save("script.txt", "\n".join(script)),
             save("dump.txt", "\n".join(dump))):
    convert(path)
    rows = show("out.prof")["statistics"]["by_source"]
    same({row["source"]: row["accesses"] for row in rows}, {"another core": 12, "L2": 3})
