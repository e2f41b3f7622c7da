# REQUIRES: perf-record
# RUN: python3 %s %t
"""Blocking calls end alike alone, recorded at the highest rate, and with the recorder killed."""
import os
import random
import time

from harness import build, same
from recorder import finish, has_bursts, start_afresh, wait_until

RECORD = ["hearth", "record", "--overhead", "100"]
moments = random.Random(1)


def outcomes(process, status=0, first=""):
    return sorted((first + finish(process, status)[0]).splitlines())


build("blocking", "-D_GNU_SOURCE", "-w", source="blocking.c")
for kind in start_afresh("./blocking").communicate()[0].split():
    alone = start_afresh("./blocking", kind)
    time.sleep(0.1)
    first = "" if kind == "shared-pages" else os.read(alone.stdout.fileno(), 1).decode()
    expected = outcomes(alone, first=first)
    assert expected, kind

    recorder = start_afresh(*RECORD, "./blocking", kind)
    wait_until(has_bursts(150))
    same(outcomes(recorder), expected)

    recorder = start_afresh(*RECORD, "./blocking", kind)
    wait_until(has_bursts(20))
    time.sleep(moments.uniform(0, 0.02))
    recorder.kill()
    time.sleep(0.02)
    same(outcomes(recorder, -9), expected)
