# RUN: python3 %s %t
"""A running process is recorded for a while, until Ctrl-C or until it ends, and runs on."""
import ctypes
import os
import signal

from harness import convert, same, save
from recorder import RECORD, build_busy, record, start, wait_for_samples

PR_SET_PTRACER, ANYONE = 0x59616d61, ctypes.c_long(-1)

build_busy()
app = start("./app", "until", "done",
            preexec_fn=lambda: ctypes.CDLL(None).prctl(PR_SET_PTRACER, ANYONE))
pid = app.stdout.readline().strip()
record("-p", pid, "--duration", "0.05", "-o", "brief.data")

for end in (lambda: recorder.send_signal(signal.SIGINT), lambda: save("done", "")):
    same(app.poll(), None)
    recorder = start(*RECORD, "-p", pid)
    wait_for_samples()
    end()
    assert "hearth convert" in recorder.communicate()[1]
    same(recorder.returncode, 0)
    assert "often" in convert("perf.data").heads
    os.remove("perf.data")
same((app.communicate()[0], app.returncode), ("finished\n", 7))
