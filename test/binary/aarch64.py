# RUN: python3 %s %t
"""An AArch64 binary and its recording convert on any host."""
from harness import build, convert, same
from recording import BRANCH_STACK, ELSEWHERE, Event, Recording

app = build("app", "--target=aarch64-linux-gnu", "-nostdlib", "-Wl,-e,main",
            "-mbranch-protection=standard")

# Kernels there have pages of 4, 16 or 64 KB.
for page in 4 << 10, 16 << 10, 64 << 10:
    recording = Recording(Event("cycles:u", BRANCH_STACK))
    process = recording.load(app, bias=0xaaaab0000000, page=page)
    start, size = process.at("alpha"), app.symbols["alpha"][1]
    process.sample(start, 6, branches=[(start + size - 4, ELSEWHERE + 4), (ELSEWHERE, start)])
    result = convert(recording.write("perf.data"))
    same((result.heads, result.totals), ({"alpha": 6}, {"alpha": 6 * size}))

recording = Recording()
recording.load(app, bias=0xaaaab0000000).sample("beta", 9)
same(list(convert(recording.write("perf.data")).totals), ["beta"])
