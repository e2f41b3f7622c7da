# RUN: python3 %s %t
"""Counts say how often the source ran, where its code was duplicated or merged."""
import re
import subprocess

from harness import convert, load, same, save
from recording import BRANCH_STACK, ELSEWHERE, Binary, Event, Recording

# `#line` does here what an optimiser would. Each store is a place to take samples.
save("app.c", """volatile int sink; volatile short end;
void copied(int which) {
    if (which) {
#line 10
        sink = 11;
    } else {
#line 10
        sink = 12;
    }
#line 20
    sink = 21; if (which) sink = 22; sink = 23;
#line 30
    sink = 31; while (sink) sink = 32; sink = 33;
}
#line 100
static inline __attribute__((always_inline)) void step(int mark, int is_end) {
    if (!is_end)
        sink = mark;
    if (is_end)
        end = mark;
}
#line 200
void merged(void) {
    step(41, 0);
    if (sink) step(42, 0);
    if (sink) step(43, 0);
    if (sink) { step(44, 0); step(45, 1); }
    if (sink)
#line 0
        step(46, 1);
}
int main(void) {}
""")


def profile_of(level, runs):
    subprocess.run(["clang", level, "-g", "-w", "-fuse-ld=lld", "-Wl,--build-id", "app.c", "-o",
                    "app"], check=True)
    listing = subprocess.check_output(["llvm-objdump", "-d", "--no-print-imm-hex", "app"],
                                      text=True)
    recording = Recording(Event("branches", BRANCH_STACK))
    process = recording.load(Binary("app"))
    for mark, times in runs.items():
        at = process.bias + int(re.search(rf"(\w+):.*mov[lw]\s+\${mark},", listing)[1], 16)
        process.sample(at, times, branches=[(at, ELSEWHERE), (ELSEWHERE, at)])
    convert(recording.write("perf.data"), "--format", "text")
    return load("out.prof").decode()


text = profile_of("-O0", {11: 30, 12: 70, 21: 100, 22: 30, 23: 100, 31: 100, 32: 500, 33: 100})
lines = {int(offset) + 2: int(count) for offset, count in re.findall(r"\n (\d+): (\d+)", text)}
same(lines[10], 100)  # two copies
same(lines[20], 100)  # one long line
same(lines[30], 500)  # and one around a loop

text = profile_of("-O1", {41: 30, 42: 10, 44: 50, 45: 50, 46: 40})
calls = {int(offset): dict(re.findall(r"(\d+): (\d+)", body))
         for offset, body in re.findall(r"\n (\d+): step:\d+((?:\n  .*)*)", text)}
same({offset: body.get("4") for offset, body in calls.items()},
     {1: "30", 2: "10", 3: None, 4: "50"})
