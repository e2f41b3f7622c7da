# REQUIRES: perf
# RUN: python3 %s %t | FileCheck %s
"""perf, llvm-profgen and perf2bolt read a recording, and call stacks need no frame pointers."""
import shutil
import subprocess

from harness import load, same
from recorder import build_busy, record


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


build_busy("app", "-fomit-frame-pointer", "-Wl,--emit-relocs")
record("./app")
print(run("perf", "report", "-i", "perf.data", "--stdio", "--sort=comm,symbol_from,symbol_to"))
# CHECK: app {{ *}}[.] middle {{ *}}[.] often
print(run("llvm-profgen", "--binary=app", "--perfdata=perf.data", "--format=text", "--output=-"))
# CHECK: {{^}}middle:
# CHECK: often:{{[1-9]}}
if shutil.which("perf2bolt"):
    run("perf2bolt", "-p", "perf.data", "-o", "app.fdata", "app")
    assert b" often 0 0 " in load("app.fdata")

record("--call-graph", "./app")
text = run("perf", "script", "-i", "perf.data", "-F", "ip,sym", "--no-inline")
stacks = [[line.split()[1] for line in stack.strip().splitlines()] for stack in text.split("\n\n")]
for leaf, callers in ("middle", ["work", "main"]), ("work", ["main"]):
    same({tuple(stack[1:1 + len(callers)]) for stack in stacks if stack[:1] == [leaf]},
         {tuple(callers)})
