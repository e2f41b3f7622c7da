# RUN: python3 %s %t | FileCheck %s
"""If the recorder dies or its file cannot grow, the program runs on and the file converts."""
import os
import resource

from harness import convert, same, save
from recorder import RECORD, build_busy, start, wait_for_samples, wait_until


def finish(recorder, status):
    save("done", "")
    output, messages = recorder.communicate()
    same((output.split()[1:], recorder.returncode), (["finished"], status))
    os.remove("done")
    return messages


def bytes_written(pid):
    with open(f"/proc/{pid}/io") as counts:
        return int(dict(line.split(": ") for line in counts)["wchar"])


build_busy()
recorder = start(*RECORD, "./app", "until", "done")
wait_for_samples()
recorder.kill()
finish(recorder, -9)
assert "often" in convert("perf.data").heads

os.remove("perf.data")
limit = 3000000
recorder = start(*RECORD, "./app", "until", "done",
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
wait_until(lambda: bytes_written(recorder.pid) >= limit)
print(finish(recorder, 7))
# CHECK:      error: perf.data: cannot write: File too large
# CHECK-NEXT: hint: recording ended early; what was written until then converts
assert "often" in convert("perf.data").heads

recorder = start(*RECORD, "-o", "/dev/full", "./app", "until", "done")
print(finish(recorder, 7))
# CHECK: error: /dev/full: cannot write: No space left on device
