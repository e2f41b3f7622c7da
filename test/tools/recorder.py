"""What the tests of `hearth record` share."""
import os
import subprocess
import time

from harness import build, hearth

RECORD = ["hearth", "record", "--overhead", "30"]


def build_busy(name="app", *flags):
    return build(name, "-D_GNU_SOURCE", "-w", *flags, source="busy.c")


def record(*arguments, stdin=b"", status=0):
    return hearth(*RECORD[1:], *arguments, stdin=stdin, status=status)


def start(*command, **options):
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                            **options)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


def wait_for_samples():
    wait_until(lambda: os.path.exists("perf.data") and os.path.getsize("perf.data") > 1500000)


def state(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return stat.read().rpartition(")")[2].split()[0]


def near(actual, expected, tolerance=0.1):
    assert abs(actual - expected) <= tolerance * expected, f"got {actual}, expected {expected}"
