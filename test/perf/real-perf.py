# REQUIRES: perf-record
# RUN: python3 %s %t
"""Recordings of the real perf hold as many samples as perf itself finds, in binary and as text."""
import subprocess

from harness import build, convert, inspect, load, same, save

build()


def perf(*arguments):
    return subprocess.run(["perf", *arguments], stdin=subprocess.DEVNULL, capture_output=True,
                          check=True).stdout


def record(*options, output="perf.data"):
    return perf("record", "-N", "-e", "cpu-clock:u", "-c", "100000", "-o", output, *options,
                "sh", "-c", "./app & ./app; wait")


def profile_of(path):
    result = convert(path, "--format", "text")
    return result.used, load("out.prof")


for options in ["-z"], ["--buildid-mmap"], ["--call-graph", "dwarf,512"], ["--user-regs"], \
        ["-e", "{task-clock:u,page-faults:u}", "-d"], []:
    record(*options)
    same(inspect("perf.data")["samples"], perf("script", "-F", "tid").count(b"\n"))

for options in [], ["-g"]:
    record(*options)
    expected = profile_of("perf.data")
    for fields in [], ["--header"], ["-F", "pid,tid,ip,dso"], ["-F", "tid,ip,sym,dso"], \
            ["-F", "comm,event,ip,dso"], ["-F", "+pid,+srcline", "--ns"]:
        text = perf("script", "--show-mmap-events", "--show-task-events", *fields)
        same(profile_of(save("perf.txt", text)), expected)
    same(profile_of(save("plain.txt", perf("script"))), expected)
    same(profile_of(save("dump.txt", perf("report", "-D"))), expected)

piped = record(output="-")
same(inspect("-", stdin=piped)["samples"],
     perf("script", "-F", "tid", "-i", save("piped.data", piped)).count(b"\n"))
record("--threads", output="threads")
same(inspect("threads")["samples"], perf("script", "-F", "tid", "-i", "threads").count(b"\n"))
