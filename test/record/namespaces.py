# REQUIRES: namespaces
# RUN: python3 %s %t | FileCheck %s
"""A /proc that numbers other processes is refused, and a small disk is not filled."""
import os
import subprocess

from recorder import RECORD, build_busy, finish, start_afresh

UNSHARE = ["unshare", "--user", "--map-root-user", "--mount", "--pid", "--fork"]
os.environ["ASAN_OPTIONS"] += ":detect_leaks=0"  # LeakSanitizer reads /proc too

print(finish(start_afresh(*UNSHARE, *RECORD, "echo", "ran"), 1))
# CHECK: ('', {{.}}error: cannot record echo: /proc is missing or belongs to another PID namespace
# CHECK-SAME: unshare --mount-proc

build_busy()
os.mkdir("disk")
SCRIPT = """mount -t tmpfs -o size=64k none disk
./app & until [ "$(readlink /proc/$!/exe)" = "$PWD/app" ]; do sleep 0.01; done
hearth record --overhead 30 -o disk/perf.data -p $!
head -c 20k /dev/zero >disk/output && echo the program can write
hearth convert disk/perf.data -o app.prof"""
start_afresh("true").wait()
print(subprocess.run([*UNSHARE, "--mount-proc", "sh", "-c", SCRIPT], stdout=subprocess.PIPE,
                     stderr=subprocess.STDOUT, text=True).stdout)
# CHECK: error: disk/perf.data: the disk is nearly full
# CHECK: the program can write
# CHECK: wrote app.prof
