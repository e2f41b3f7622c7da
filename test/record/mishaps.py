# RUN: python3 %s %t | FileCheck %s
"""If the recorder dies or its file must not grow, the program runs on and the file converts."""
import os
import resource

from harness import convert, hearth, same
from recorder import RECORD, build_busy, finish, has_bursts, start_afresh, wait_until


def outlive(recorder, status):
    output, messages = finish(recorder, status)
    same(output.split()[1:], ["finished"])
    assert "often" in convert("perf.data").heads
    return messages


def has_ended_recording(recorder):
    """A recorder at work wakes many times in a third of a second, and one that is done 3 times."""
    wakes = []

    def condition():
        with open(f"/proc/{recorder.pid}/status") as status:
            wakes.append(int(status.read().split("\nvoluntary_ctxt_switches:")[1].split()[0]))
        return len(wakes) > 30 and wakes[-1] - wakes[-30] < 10 and has_bursts(0)()
    return condition


build_busy()
recorder = start_afresh(*RECORD, "./app", "announce")
wait_until(has_bursts(5))
recorder.kill()
outlive(recorder, -9)

LIMIT = 20 << 10
recorder = start_afresh(*RECORD, "./app", "announce",
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, 2 * [LIMIT]))
wait_until(has_ended_recording(recorder))
print(outlive(recorder, 7))
# CHECK:      error: perf.data: cannot write: File too large
# CHECK-NEXT: hint: recording ended early; what was written until then converts

recorder = start_afresh(*RECORD, "--max-size", "20K", "./app", "announce")
wait_until(has_ended_recording(recorder))
print(outlive(recorder, 7))
# CHECK-NOT: error
# CHECK: recording ended at --max-size
assert LIMIT / 2 < os.path.getsize("perf.data") <= LIMIT

recorder = start_afresh(*RECORD, "--until-enough", "./app", "announce")
wait_until(has_ended_recording(recorder))
print(outlive(recorder, 7))
# CHECK: , enough for a good profile

print(finish(start_afresh(*RECORD, "-o", "/dev/full", "./app", "announce"), 7)[1])
# CHECK: error: /dev/full: cannot write: No space left on device

# A name that a terminal would obey is spelled out, so that the command can still be pasted.
recorder = start_afresh(*RECORD, "-o", "\033[31m'", "./app", "announce")
wait_until(lambda: os.path.exists("\033[31m'") and os.path.getsize("\033[31m'") > 2000)
print(finish(recorder, 7)[1])
# CHECK: next: hearth convert $'\033[31m\047' -o
for arguments, status in (["\033[31m'", "-o", "\033.prof"], 0), (["\033", "-o", "x.prof"], 1):
    assert "\033" not in hearth("convert", *arguments, status=status)[1]
