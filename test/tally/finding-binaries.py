# RUN: python3 %s %t | FileCheck %s
"""The binary is found by build ID and then by path, and one that was not recorded is refused."""
import os
import shutil
import subprocess

from harness import build, convert, hearth, refused, same, save, show
from recording import BRANCH_STACK, Event, Recording

FUNCTIONS = ["alpha", "beta", "fetch", "store", "follow"]
EXPECTED = dict.fromkeys(FUNCTIONS, 1)


def record(binary, **how):
    recording = Recording(Event("cycles:u", BRANCH_STACK))
    process = recording.load(binary, **how)
    for function in FUNCTIONS:
        process.call(function)
    recording.write("perf.data")
    return recording


for flags in ["-Wl,--build-id=fast"], ["-Wl,--build-id=md5"], ["-Wl,--build-id=sha1"], \
        ["-Wl,--build-id=none"]:
    app = build("app", *flags)
    record(app)
    same(convert("perf.data").heads, EXPECTED)
    shutil.copy("app", "renamed")
    os.symlink("app", "link")
    same(convert("perf.data", "--binary", "link").heads, EXPECTED)
    os.remove("link")
    os.remove("app")
    same(convert("perf.data", "--binary", "renamed").heads, EXPECTED)

app = build()
record(app, path="/srv/bin/server")
refused("perf.data")
# CHECK:      error: /srv/bin/server: the recorded binary is missing
# CHECK-NEXT: hint: pass it with --binary, or the recorded machine's root with --sysroot
os.makedirs("root/srv/bin")
shutil.copy("app", "root/srv/bin/server")
same(convert("perf.data", "--sysroot", "root").heads, EXPECTED)
cache = f".debug/.build-id/{app.build_id.hex()[:2]}/{app.build_id.hex()[2:]}"
os.makedirs(cache)
shutil.copy("app", f"{cache}/elf")
same(convert("perf.data").heads, EXPECTED)
shutil.rmtree(".debug")

recording = record(app)
build("unrelated", "-DCHANGED")
refused("perf.data", "--binary", "unrelated")
# CHECK-NEXT: error: perf.data: no sample in unrelated can be used:
# CHECK-SAME: 5 of 5 are samples in other binaries (app)
# CHECK-NEXT: hint: pass a binary that ran

subprocess.run(["llvm-strip", "app", "-o", "stripped"], check=True)
refused("perf.data", "--binary", "stripped")
# CHECK-NEXT: error: stripped: {{.*}}stripped
# CHECK-NEXT: hint:

build("app", "-DCHANGED")
refused("perf.data")
refused("perf.data", "--binary", "app")
refused("-", stdin=recording.pipe())
# CHECK-COUNT-3: error: {{.*}}app: build ID is {{[0-9a-f]+}}, but the samples are from {{.+}}

# Text has no build IDs, so the code has to tell.
recording = Recording(Event("cycles:u", BRANCH_STACK))
process = recording.load(app)
for offset in range(1, 40):
    process.sample("main", branches=[(process.at("main", offset), process.at("main"))])
refused(save("perf.txt", recording.script()))
# CHECK:      error: {{.*}}app: {{[0-9]+}} of 39 addresses in perf.txt do not fit its instructions
# CHECK-NEXT: hint: pass the binary that was recorded

record(build("bare", "-g0"))
refused("perf.data")
refused("perf.data", "--binary", "bare")
# CHECK-COUNT-2: error: {{.*}}bare: {{.*}}no line tables

# A program and its library, in one pass.
recording = Recording(Event("cycles:u", BRANCH_STACK))
recording.load(build()).call("alpha", 2)
recording.load(build("libleaves.so", "-shared", "-fPIC"), bias=0x7e0000000000).call("beta", 3)
result = convert(recording.write("perf.data"))
same((result.heads, result.dropped), ({"alpha": 2}, {"other_binary": 3}))
print(result.messages)
# CHECK:      hint:
# CHECK-NEXT: warning: most samples were dropped: 3 of 5
# CHECK-NEXT: dropped 3 in other binaries: libleaves.so
# CHECK-NEXT: to fix: name one with --binary, or profile them all with --output-dir
# CHECK-NEXT: warning: out.prof: too few samples
same(convert("perf.data", "--binary", "app", "--binary", "libleaves.so").heads,
     {"alpha": 2, "beta": 3})
hearth("convert", "perf.data", "--output-dir", "all")
same({name: [(row["name"], row["head"]) for row in show(f"all/{name}")["functions"]]
      for name in os.listdir("all")},
     {"app.prof": [("alpha", 2)], "libleaves.so.prof": [("beta", 3)]})
