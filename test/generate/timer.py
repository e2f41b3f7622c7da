# RUN: python3 %s %t | FileCheck %s
"""A timer sample counts for its whole basic block, and for the block's direct calls."""
import re
import subprocess

from harness import build, convert, load, same
from recording import Recording

app = build()
listing = subprocess.check_output(["llvm-objdump", "--disassemble-symbols=main", "app"], text=True)
calls = {name: int(address, 16)
         for address, name in re.findall(r"(\w+):.*\bcallq\s.*<(\w+)>", listing)}


def profile_of(*addresses):
    recording = Recording()
    process = recording.load(app)
    for address in addresses:
        process.sample(process.bias + address, 100)
    convert(recording.write("perf.data"), "--format", "text")
    return load("out.prof").decode()


same(profile_of(calls["alpha"]), profile_of(calls["store"]))
print(profile_of(calls["alpha"]))
# CHECK:     main:{{[1-9][0-9]*}}:0
# CHECK:      3: [[COUNT:[1-9][0-9]*]]
# CHECK-NEXT: 4: {{[0-9]+}} alpha:[[COUNT]] beta:[[COUNT]] fetch:[[COUNT]] store:[[COUNT]]
# CHECK-NEXT: 5: 0{{$}}

# The same number of samples in a block of two instructions means more runs than in one of three.
text = profile_of(app.symbols["fetch"][0], app.symbols["follow"][0])
fetch, follow = (int(re.search(name + r":.*\n \d: (\d+)", text)[1]) for name in ("fetch", "follow"))
same(round(fetch / follow, 2), 1.5)
