# RUN: python3 %s %t
"""Data addresses reach their objects in every segment, though only code was seen to be mapped."""
from harness import build, convert, same, save
from recording import ADDR, DATA_SRC, ELSEWHERE, L1_HIT, LOAD, REGS_USER, STORE, WEIGHT, Event, \
    Recording

for flags in [], ["-fuse-ld=bfd"], ["-Wl,-z,max-page-size=0x200000"], ["-static-pie"]:
    app = build("app", *flags)
    recording = Recording(Event("cpu/mem-loads/u", ADDR | WEIGHT | DATA_SRC),
                          Event("cpu/mem-stores/u", ADDR | WEIGHT | DATA_SRC))
    process = recording.load(app, bias=0x555555400000)
    for times, name, offset in (1, "constants", 8), (2, "relocated", 8), (3, "counter", 0):
        process.sample("fetch", times, address=process.at(name, offset), source=LOAD | L1_HIT)
    process.sample(ELSEWHERE, 4, address=process.at("zeroed", 32760), event=1, source=STORE)
    process.sample("fetch", address=0x7ffc00000000, source=LOAD, latency=300)
    result = convert(recording.write("perf.data"))
    same(result.objects,
         {"constants": (1, 0), "relocated": (2, 0), "counter": (3, 0), "zeroed": (0, 4)})
    same((result.used, result.dropped), (11, {}))

# perf report -D says nothing of reads and writes here, so the instruction does.
app = build()
recording = Recording()
process = recording.load(app, pid=5)
store = process.at("store", 3)
dump = [f"0 0x100 [0x60]: {recording.lines[0]}"] + [
    f"9 0x200 [0x60]: PERF_RECORD_SAMPLE(IP, 0x4002): 5/5: {ip:#x} period: 1009 addr: {address:#x}"
    for ip, address in [(process.at("fetch"), process.at("counter")),
                        (store, process.at("zeroed"))]]
same(convert(save("dump.txt", "\n".join(dump))).objects, {"counter": (1, 0), "zeroed": (0, 1)})

# On a timer, registers give the address of this instruction, and of the one before if it left them.
AX, DI = 1 << 0, 1 << 5
recording = Recording(Event("cpu-clock:u", REGS_USER, registers=AX | DI))
process = recording.load(app)
process.sample("fetch", 2, registers=(0, process.at("constants")))
process.sample(process.at("store", 6), 3, registers=(0, process.at("zeroed")))
process.sample(process.at("follow", 6), 5, registers=(process.at("counter"), 0))
same(convert(recording.write("perf.data")).objects, {"constants": (2, 0), "zeroed": (0, 3)})
