# RUN: python3 %s %t | FileCheck %s
"""What cannot be recorded is explained, the command does not run, and old output is left alone."""
import os
import subprocess

from harness import build, load, same, save
from recorder import start


def refused(status, *arguments, under=()):
    save("perf.data", "old")
    done = subprocess.run([*under, "hearth", "record", *arguments], capture_output=True, text=True)
    same((done.returncode, done.stdout, load("perf.data")), (status, "", b"old"))
    print(done.stderr)


refused(2)
# CHECK: error: nothing to record
refused(2, "-p", "1", "echo")
# CHECK: error: give a command or -p PID, not both
refused(2, "--duration", "1", "echo")
# CHECK: error: --duration needs -p PID
refused(2, "--overhead", "0", "echo")
# CHECK: error: {{.*}}--overhead
refused(2, "--max-size", "3 apples", "echo")
# CHECK: error: --max-size takes at least 4096 bytes
refused(1, "-o", "missing/perf.data", "echo")
# CHECK: error: missing/perf.data: cannot write: No such file or directory
os.mkfifo("pipe")
refused(1, "-o", "pipe", "echo")
# CHECK: error: pipe: cannot record to a pipe
refused(1, "-p", "2000000000")
# CHECK: error: no process has ID 2000000000
refused(126, "./perf.data")
# CHECK: error: ./perf.data: cannot run: Permission denied

build("deny", source="deny.c")
refused(127, "-o", "new.data", "deny")
# CHECK:      error: deny: cannot run: No such file or directory
# CHECK-NEXT: hint: write ./deny
assert not os.path.exists("new.data")

# LeakSanitizer needs ptrace too.
os.environ["ASAN_OPTIONS"] += ":detect_leaks=0"
refused(1, "echo", under=["./deny", "ptrace"])
# CHECK:      error: cannot record echo: a seccomp filter denies ptrace
# CHECK-NEXT: hint: {{.*}}--cap-add=SYS_PTRACE

refused(1, "--never-stop", "echo", under=["./deny", "perf_event_open"])
# CHECK: error: --never-stop needs perf events

TRACED = "import ctypes, os; ctypes.CDLL(None).ptrace(0, 0, 0, 0); print(flush=True); os.read(0, 1)"
traced = start("python3", "-c", TRACED, stdin=subprocess.PIPE)
traced.stdout.readline()
refused(1, "-p", str(traced.pid))
# CHECK:      error: cannot record process {{[0-9]+}}: process {{[0-9]+}} already traces it
# CHECK-NEXT: hint: detach that debugger
traced.communicate()

print(start("hearth", "record", "--overhead", "0.001", "true").communicate()[1])
# CHECK:      warning: perf.data has no samples
# CHECK-NEXT: hint: {{.*}}--overhead

print(start("hearth", "doctor").communicate()[0])
# CHECK: counters (PMU)
# CHECK: ptrace {{ *}}yes
# CHECK: promise
# CHECK: clang{{.*}} 22.
# CHECK: the best way to record here
# CHECK-NEXT: {{hearth|perf}} record {{.*}}-- COMMAND
print(start("./deny", "ptrace", "hearth", "doctor").communicate()[0])
# CHECK: ptrace {{ *}}no: a seccomp filter
# CHECK-NOT: hearth record -o
print(start("./deny", "perf_event_open", "hearth", "doctor").communicate()[0])
# CHECK: method {{ *}}stops threads with ptrace
# CHECK-NEXT: promise {{ *}}sandboxed threads
