# RUN: python3 %s %t
"""The export for BOLT holds what ran by link-time address, and BOLT reads it."""
import shutil
import subprocess

from harness import build, hearth, load, make_profile, same
from recording import BRANCH_STACK, Event, Recording


def convert(program, times):
    recording = Recording(Event("cycles:u", BRANCH_STACK))
    recording.load(program).call("alpha", times)
    hearth("convert", recording.write("perf.data"), "-o", f"{program.path}.prof")
    return f"{program.path}.prof"


app = build("app", "-Wl,--emit-relocs")
start, size = app.symbols["alpha"]
hearth("merge", convert(app, 7), "app.prof", "-o", "sum.prof")
hearth("export", "sum.prof", "--format", "bolt", "-o", "app.txt")
same(load("app.txt").decode(), f"B X:1 {start:x} 14 0\nF {start:x} {start + size - 1:x} 14\n")

if shutil.which("perf2bolt"):
    subprocess.run(["perf2bolt", "app", "-pa", "-p", "app.txt", "-o", "app.fdata"], check=True)
    assert b" 1 alpha 0 0 14\n" in load("app.fdata"), load("app.fdata")

hearth("merge", "app.prof", convert(build("other", "-O2"), 1), "-o", "both.prof")
for profile, cause in [("both.prof", "several binaries"),
                       (make_profile("lines.prof", "alpha:1:1\n 0: 1\n"), "no counts by address")]:
    assert cause in hearth("export", profile, "--format", "bolt", status=1)[1]
