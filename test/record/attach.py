# RUN: python3 %s %t
"""A running process is recorded for a while, until Ctrl-C or until it ends, and runs on."""
import ctypes
import os
import signal

from harness import convert, same
from recorder import (RECORD, build_busy, finish, has_bursts, run, set_phase, start, start_afresh,
                      wait_until)

PR_SET_PTRACER, ANYONE = 0x59616d61, ctypes.c_long(-1)


def start_app(how):
    app = start_afresh("./app", how,
                       preexec_fn=lambda: ctypes.CDLL(None).prctl(PR_SET_PTRACER, ANYONE))
    return app, app.stdout.readline().strip()


build_busy()
app, pid = start_app("announce")
run("-p", pid, "--duration", "0.05", "-o", "brief.data")

for end in (lambda: recorder.send_signal(signal.SIGINT), lambda: set_phase(1)):
    same(app.poll(), None)
    recorder = start(*RECORD, "-p", pid)
    wait_until(has_bursts(5))
    end()
    assert "hearth convert" in recorder.communicate()[1]
    same(recorder.returncode, 0)
    assert "often" in convert("perf.data").heads
    os.remove("perf.data")
same(finish(app, 7)[0], "finished\n")

# This one has moved its code to anonymous memory before the recorder comes.
app, pid = start_app("moved")
assert ", enough for a good profile" in run("-p", pid, "--until-enough")[1]
assert "often" in convert("perf.data").heads
same(finish(app, 7)[0], "finished\n")
